"""The visible range of a recording."""

from dataclasses import dataclass

from models.units import Range, Seconds

_NARROWEST_S = 0.05  # a few pitch periods


@dataclass(frozen=True)
class Viewport:
    duration_s: Seconds
    start_s: Seconds
    span_s: Seconds

    @classmethod
    def whole(cls, duration_s: Seconds) -> "Viewport":
        return cls(duration_s, 0.0, duration_s)

    @property
    def end_s(self) -> Seconds:
        return self.start_s + self.span_s

    def showing(self, stretch: Range) -> "Viewport":
        """The view that shows this range, as closely as the recording's ends allow."""
        span = self._allowed(stretch[1] - stretch[0])
        start = (stretch[0] + stretch[1] - span) / 2
        return Viewport(self.duration_s, min(max(start, 0.0), self.duration_s - span), span)

    def zoomed(self, factor: float, about_s: Seconds) -> "Viewport":
        """The moment `about_s` stays where it is on the screen."""
        span = self._allowed(self.span_s / factor)
        start = about_s - (about_s - self.start_s) * span / self.span_s
        return self.showing((start, start + span))

    def moved_to(self, start_s: Seconds) -> "Viewport":
        return self.showing((start_s, start_s + self.span_s))

    def revealing(self, time_s: Seconds) -> "Viewport":
        """This view or, if it doesn't show `time_s`, one that starts just before it."""
        if self.start_s <= time_s <= self.end_s:
            return self
        return self.moved_to(time_s - 0.05 * self.span_s)

    def _allowed(self, span_s: Seconds) -> Seconds:
        return min(max(span_s, _NARROWEST_S), self.duration_s)
