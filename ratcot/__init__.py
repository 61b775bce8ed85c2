"""A workbench for human rationales.

The command line, the routes and the file formats in the manual are the public interface.
Every module of this package is private, and may change in any release.
"""

__all__: list[str] = []
