"""The results page, which is whole on disk after every change."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmark.table import Table


@dataclass
class Section:
    title: str
    state: str = "did not get its turn"
    seconds: float = 0
    parts: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def markdown(self) -> list[str]:
        # An indented block stays text, whatever it holds.
        quoted = ["    " + text.strip()[:3000].replace("\n", "\n    ") for text in self.failures]
        body = [*self.parts, *(["Failures:", *quoted] if quoted else [])]
        return [f"## {self.title}", *body] if body else []


@dataclass
class Page:
    path: Path
    introduction: str
    sections: list[Section]

    def save(self) -> None:
        summary = Table("Summary", ["Check", "Outcome", "Seconds"])
        for section in self.sections:
            summary.add(section.title, section.state, f"{section.seconds:.0f}")
        parts = [self.introduction, summary.markdown()]
        parts += [part for section in self.sections for part in section.markdown()]
        draft = self.path.with_name(self.path.name + ".tmp")
        draft.write_text("\n\n".join(parts) + "\n")
        draft.replace(self.path)
