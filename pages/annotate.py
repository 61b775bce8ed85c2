"""Label documents and mark their rationales. The only page that an annotator reaches."""

from ratcot.web import components, session

person = session.require_person()
components.annotation_form(session.study_of(person), person)
