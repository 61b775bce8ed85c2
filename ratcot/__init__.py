"""A workbench for human rationales.

The public interface is `aggregate`, its result and `RatcotError`, with the manual's commands, routes and formats.
Every module of this package is private, and may change in any release.
"""

from typing import TYPE_CHECKING, Any

from ratcot.core.errors import RatcotError

if TYPE_CHECKING:
    from ratcot.api import Aggregation, aggregate

__all__ = ["Aggregation", "RatcotError", "aggregate"]


def __getattr__(name: str) -> Any:
    """On first use, so that a command starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'ratcot' has no attribute {name!r}")
    from ratcot import api

    return getattr(api, name)
