"""When a cron expression next comes due."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from sheaf.errors import SheafError

NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def next_time(cron: str, zone: str | None, after: float) -> float:
    start = datetime.fromtimestamp(after, _zone(zone))
    try:
        return next(CronSim(NICKNAMES.get(cron.strip().lower(), cron), start)).timestamp()
    except (CronSimError, StopIteration, ValueError) as error:
        cause = str(error).lower() or "it never comes"
        raise SheafError(
            "trigger.bad_cron",
            f"'{cron}' is not a schedule ({cause}). Write the minute, hour, day, month and"
            " weekday: '30 8 * * 1-5' is 8:30 from Monday to Friday.",
            f"“{cron}”不是有效的定时规则。请依次写分、时、日、月、星期，"
            "如“30 8 * * 1-5”表示周一至周五 8:30。",
        ) from None


def _zone(name: str | None) -> tzinfo:
    if name is None:
        from babel.localtime import get_localzone

        return get_localzone()
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise SheafError(
            "trigger.bad_zone",
            f"'{name}' is not a time zone. Write it like Asia/Shanghai, Europe/London or UTC.",
            f"“{name}”不是有效的时区。请写成 Asia/Shanghai、Europe/London 或 UTC 这样的名称。",
        ) from None
