from attrs import frozen

from alframe import Context


@frozen
class MarginExhaustion:
    """Stops when few unlabelled words are left near the margin."""

    share: float = 0.03

    def reason(self, context: Context) -> str | None:
        spans = context.prediction.spans
        inside, doubtful = int((spans.ends - spans.starts).sum()), int((context.prediction.margins < 0.5).sum())
        if context.labels.known.sum() < 2000 or doubtful >= self.share * inside:
            return None
        return f"The model doubts only {doubtful:,} unlabelled words."
