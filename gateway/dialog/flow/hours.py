"""The bot's opening hours, as a flow's conditions and prompts see them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gateway.config.language import primary
from gateway.config.schema import Bot
from gateway.dialog.flow.agenda import Values
from gateway.dialog.flow.spoken import as_day


@dataclass
class OpeningHours:
    bot: Bot
    now: Callable[[], datetime]

    def can_ring(self, target: str | None) -> bool:
        """False for a closed desk that has no stand-in. None is the bot's fallback."""
        return not self.bot.is_unattended(target, self.now())

    def variables(self, values: Values) -> dict[str, Any]:
        """What `hours` stands for. `closed_days` are those of the fields' values, for `day.closed`."""
        hours, now = self.bot.hours, self.now()
        if not hours:
            return {"open": True, "closed": False}
        is_open, closes = hours.is_open(now), hours.next_closing(now)
        opens = None if is_open and not closes else hours.next_opening(now)
        return {
            "open": is_open,
            "closed": not is_open,
            "holiday": hours.holiday(now.date(), primary(self.bot.language)),
            "opens": opens and {"day": opens.date().isoformat(), "time": f"{opens:%H:%M}"},
            "closes": closes and f"{closes:%H:%M}",
            "closed_days": [value for value in values.values() if (day := as_day(value)) and not hours.on(day)],
        }
