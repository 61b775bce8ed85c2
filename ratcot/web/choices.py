"""Widgets whose choices are kept in the page's address, so that a link shows another researcher the same."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import streamlit as st

Option = TypeVar("Option")


class Choices:
    def __init__(self, page: str) -> None:
        self._page = page
        self._chosen: dict[str, str] = {}
        # The address differs if the browser went back or forward, but also if a click outran the last `write`.
        # So only the choices that differ follow it.
        for name, written in st.session_state.pop(self.key("address"), {}).items():
            if st.query_params.get(name) != written:
                st.session_state.pop(self.key(name), None)

    def key(self, name: str) -> str:
        return f"{self._page}-{name}"

    def wanted(self, name: str) -> str | None:
        """What the widget holds, or before it exists, what the address asks for."""
        held = st.session_state.get(self.key(name), st.query_params.get(name))
        return None if held is None else str(held)

    def choice(
        self, widget: Callable[..., Any], label: str, name: str, options: Iterable[Option], **more: Any
    ) -> Option:
        """The first option, unless another one is wanted."""
        listed, wanted = list(options), self.wanted(name)
        st.session_state[self.key(name)] = next((option for option in listed if str(option) == wanted), listed[0])
        chosen: Option = widget(label, listed, key=self.key(name), **more)
        self._chosen[name] = str(chosen)
        return chosen

    def text(self, widget: Callable[..., Any], label: str, name: str, **more: Any) -> str:
        st.session_state[self.key(name)] = self.wanted(name) or ""
        typed: str = widget(label, key=self.key(name), **more)
        if typed:
            self._chosen[name] = typed
        return typed

    def write(self) -> None:
        """All at once, so that one choice is one step in the browser's history."""
        whole = {"study": st.query_params.get("study", "")} | self._chosen
        if whole != st.query_params.to_dict():
            st.query_params.from_dict(whole)
        st.session_state[self.key("address")] = whole
