import re
from collections import Counter
from html.parser import HTMLParser

from fsr.core.workers import Workers
from fsr.evaluation import published
from fsr.experiments.experiment import Experiment
from fsr.experiments.protocols import plan_all
from fsr.experiments.runner import run_plans
from fsr.models.engines import open_engine
from fsr.models.paper import PaperRecipe
from fsr.prepare.opening import open_corpus

NAME = "<script>alert(1)</script> Łódź $x$"
SIGNER = "=<img src=x>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = Counter(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.addresses += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_everything_is_written_from_models_trained_once(
    fsr, make_corpus, read, tmp_path, monkeypatch
):
    corpus = make_corpus(["I", SIGNER], ["I", SIGNER, "IV"], ["V"], named=True, name=NAME, noise=1)
    with (corpus.folder / "corpus.toml").open("a") as description:
        description.write("\nsynthetic = true")
    fits, fit = [], PaperRecipe.fit

    def counted(recipe, examples, *rest):
        fits.append((recipe, frozenset(example.signer for example in examples)))
        return fit(recipe, examples, *rest)

    monkeypatch.setattr(PaperRecipe, "fit", counted)
    done = fsr("reproduce-all --corpus", corpus.folder)
    assert done.status == 0, done.err
    # The sweep's 36, 16 other feature sets, and 6 systems without each of 2 signers.
    assert len(fits) == len(set(fits)) == 36 + 16 + 12

    table2, table3 = read("table2.csv"), read("table3.csv")
    assert list(table3[0])[:4] == ["features", "I", f"'{SIGNER}", "Mean"]
    assert [row["features"] for row in table3] == list(published.TABLE3.systems)
    means = [float(row["Mean"]) for row in table2]
    assert len(means) == 7 and means == sorted(means, reverse=True) and means[0] > means[-1]
    assert table3[-1]["Mean"] == read("table4.csv")[2]["B2"]
    assert len(read("unseen-signers.csv")) == len(read("sweep-states.csv")) == 6
    assert sum(float(row["milliseconds"] or 0) > 0 for row in read("timing.csv")) == 6

    page = Page(tmp_path / "results/report.html")
    assert NAME in page.text and SIGNER in page.text
    assert "script" not in page.tags and page.tags["img"] == len(
        list(tmp_path.glob("results/*.png"))
    )
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert "The letter rate of a recording is" in page.text
    assert re.search(r"Table 7\s+Not run", page.text)

    # These have a fixed layout, with no place for the corpus's name.
    fixed = re.compile(r"(table\d(-free)?|.*-hypotheses)\.csv")
    for path in (tmp_path / "results").iterdir():
        content = path.read_bytes().replace(b"\0", b"")  # A PDF's title may be in UTF-16.
        assert b"synthetic" in content or fixed.fullmatch(path.name), path.name


def test_what_the_corpus_cannot_serve_is_reported_as_not_run(fsr, make_corpus, read, tmp_path):
    done = fsr("reproduce-all --corpus", make_corpus(["I"], ["I"]).folder)
    assert done.status == 0, done.err
    skipped = re.findall(r"(.*)\nNot run", done.out)
    assert skipped == ["Table 2", "Table 3", "Table 6", "Table 7", "Unseen signers"]
    assert {row["rate_chosen_without_test"] for row in read("sweep-states.csv")} == {""}
    assert "needs a dev split or a second signer" in Page(tmp_path / "results/report.html").text


def test_the_improved_recipe_is_tested_against_each_topology(make_corpus):
    improved = Experiment.open(open_corpus(make_corpus().folder), "improved", open_engine())
    plans = {plan.sheet.name.stem: plan for plan in plan_all(improved)[0]}
    assert {"table4", "table6-improved", "table6-free-improved"} < set(plans)
    plan = plans["table4-improved"]
    result = run_plans(improved, [plan], Workers(1)).sheet(plan)
    assert list(result.named) == ["improved"]
    assert [(one.first, one.second) for one in result.contrasts] == [
        (topology, "improved") for topology in ("B1", "B2", "B3")
    ]
