"""Passes the library's events on: messages to `logging`, and the others to the caller."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable
from typing import Any

OnEvent = Callable[[dict[str, Any]], object]

LOGGER = logging.getLogger("train_cascade")
LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING}


def deliver(on_event: OnEvent | None, text: str) -> None:
    event = json.loads(text)
    if event["event"] in LEVELS:
        LOGGER.log(LEVELS[event["event"]], "%s", event["text"])
    elif on_event is not None:
        on_event(event)
