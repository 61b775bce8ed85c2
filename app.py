"""The Streamlit app: its pages, routes and start-up. Run it with `ratcot serve` or `streamlit run app.py`."""

import streamlit as st

from ratcot.web import guard, navigation, routes, startup


def main() -> None:
    # A callable, not a script: with a script, Streamlit serves pages/NAME.py to anyone who asks first.
    navigation.show_page()


app = st.App(main, routes=routes.ROUTES, middleware=guard.MIDDLEWARE, lifespan=startup.lifespan)
