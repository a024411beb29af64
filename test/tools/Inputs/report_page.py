import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path

NAME = "<img src=x onerror=alert(1)>&amp;\"'.cpp"
MARKUP = "</pre></td><script>alert(2)</script><!-- &lt;"
FILLER = "".join(f"// line {number} {MARKUP}\n" for number in range(20000))
Path(NAME).write_text(f"""#include <offload.h>
#include <stdio.h>
{FILLER}template <class T> struct b {{}};
static unsigned a[1 << 18];
template <class T> void work() {{
  enter_gpu();
  for (int i = 0; i < 1 << 18; ++i) a[i] += i; // {MARKUP}
  for (int i = 1; i < 1 << 18; ++i) a[i] = a[i / 2] * a[i] + 1;
  exit_gpu();
}}
int main() {{ work<b<int>>(); }}
""")
device = "opencl" if "opencl" in os.environ["TEST_DEVICES"] else "cpu"
subprocess.run(["offload-c++", "-O1", "-fsave-optimization-record", NAME, "-o", "app"], check=True)
subprocess.run("./app", env=os.environ | {"OFFLOAD_DEVICE": device, "OFFLOAD_REPORT": "run.json"})


def report(*words):
    return subprocess.run(["offload-report", *words], capture_output=True, text=True)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts, self.open = set(), [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self.open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, name):
        return {value for key, value in self.attributes if key == name}


assert report("--html", "run.json").returncode == 0
text = Path("run.html").read_text()
assert report("run.json", "--html", "-").stdout == text
page = Page(text)
words = "\n".join(page.texts)

assert not page.open and not page.tags & {"script", "img", "link", "b"}, page.tags
assert {key for key, _ in page.attributes} <= {
    "charset", "class", "content", "href", "id", "lang", "name", "style", "title",
}  # fmt: skip
assert "url(" not in text and "@import" not in text
assert {link.removeprefix("#") for link in page.values("href")} <= page.values("id")
assert words.count(MARKUP) == 20001 and NAME in page.texts and "work<b<int>>" in page.texts
assert any(title.startswith(f"{NAME}:20007: ") for title in page.values("title"))
for wanted in ("What cost the most", f"parallel on {device}", "serial, 1 run, ", "Serial loops"):
    assert wanted in words, wanted
assert ("Copies to device" in words) == (device != "cpu")

# A slip of the hand loses no source file.
assert "not overwritten" in report("run.json", "--html", NAME).stderr
assert Path(NAME).read_text().startswith("#include")
assert "No such file" in report("run.json", "--html", "absent/page.html").stderr
Path("bad.json").write_text(Path("run.json").read_text().replace('"start": ', '"begin": '))
assert "is not a report" in report("--html", "bad.json").stderr and not Path("bad.html").exists()
