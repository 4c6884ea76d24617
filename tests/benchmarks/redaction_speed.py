"""Is redaction quicker than Presidio, and linear in the text? Both are timed in turns, on generated text."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import platformdirs

from handrail_policies.actions import Field
from handrail_policies.redaction import Redactor

PEER = Path(platformdirs.user_cache_dir("handrail-benchmarks"), "presidio")
MODEL = "en_core_web_lg"
ROUNDS = 5
PEER_TARGET, GROWTH_TARGET = 0.1, 12
HOSTILE = ["1111 ", "a@a.", "password:", '"name":"\\"', "%25", "Anna, ", "1 A St ", "王伟", "路1号", "eyJ-", "GB11 "]

# Reads a list of texts per line, and answers with the processor time that masking them took.
PEER_SCRIPT = """
import json, sys, time
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine
import tldextract

tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # its own copy of the list, not the network's
engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine(models=[{"lang_code": "en", "model_name": sys.argv[1]}]))
for line in sys.stdin:
    texts = json.loads(line)
    started = time.process_time()
    found = sum(len(engine.analyze(text, language="en")) for text in texts)
    assert found
    print(time.process_time() - started, flush=True)
"""


def blocks(count):
    """Like the blocks of text on a shop's pages: most are harmless."""
    chance = random.Random(5)

    def number(digits):
        return "".join(chance.choices("23456789", k=digits))

    def name():
        return f"{chance.choice(['Nora', 'Ivan', 'Priya'])} {chance.choice(['Lindqvist', 'Novak', 'Tellick'])}"

    makers = [
        lambda: chance.choice(["Place order", "Shipping Address", "Add to basket", "Continue shopping"]),
        lambda: f"Order {number(6)} was placed on 2026-03-1{number(1)} and came to €{number(2)}.50.",
        lambda: f"This lamp has a linen shade and {number(1)} levels of light. Returns are free for {number(2)} days.",
        lambda: f"In stock ({number(2)} available)",
        lambda: f"Please ship it to {name()}, {number(2)} Mill Lane, Leeds, or call +44 20 7946 {number(4)}.",
        lambda: f"A receipt for card 4111 1111 1111 1111 went to reader{number(3)}@example.com.",
    ]
    return [maker() for maker in chance.choices(makers, weights=[4, 2, 3, 2, 1, 1], k=count)]


def busy_redactor():
    """After a long day: its memory is full."""
    redactor = Redactor()
    for number in range(1000):
        redactor.learn(Field(name="password", type="password", value=f"w{number}-walrus"))
        redactor.learn(Field(name="last_name", value=f"Zq{number}ova"))
    return redactor


def seconds(redactor, texts):
    started = time.process_time()
    for text in texts:
        redactor.spans(text)
    return time.process_time() - started


def install_peer():
    """Presidio and its default model, in an environment of their own. Returns the interpreter and the model."""
    python = PEER / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (PEER / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER / "venv"], check=True)
        commands = [[python, "-m", "pip", "install", "--quiet", "presidio-analyzer"]]
        if shutil.which("micromamba"):
            create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
            commands.append([*create, "--prefix", PEER / "model", f"spacy-model-{MODEL}=3.8"])
        else:
            commands.append([python, "-m", "spacy", "download", MODEL])
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
        (PEER / "ready").touch()
    return python, next((found.parent for found in PEER.glob(f"model/**/{MODEL}-*/config.cfg")), MODEL)


def row(measure, against, ratios, target):
    return {"measure": measure, "against": against, "ratio": round(statistics.median(ratios), 3), "target": target}


def against_presidio(redactor):
    python, model = install_peer()
    command = [python, "-c", PEER_SCRIPT, model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def ratio(texts):
            print(json.dumps(texts), file=peer.stdin, flush=True)
            answer = peer.stdout.readline()
            if not answer:
                raise RuntimeError(f"Presidio stopped. Delete {PEER} to install it afresh.")
            return seconds(redactor, texts) / float(answer)

        ratio(blocks(50))  # both load their data on first use
        work = {"masking 200 blocks of a page": blocks(200), "masking a 20 kB body": ["\n".join(blocks(600))[:20_000]]}
        return [
            row(measure, f"Presidio with {MODEL}", [ratio(texts) for _ in range(ROUNDS)], PEER_TARGET)
            for measure, texts in work.items()
        ]


def growth(redactor, body):
    """Ten short bodies against one long one. Each counts with its best time, since noise only ever adds to it."""
    timings = [(seconds(redactor, [body * 10]), seconds(redactor, [body] * 10)) for _ in range(2 * ROUNDS)]
    long, ten_short = map(min, zip(*timings, strict=True))
    return 10 * long / ten_short


def run():
    redactor = busy_redactor()
    rows = against_presidio(redactor)
    ordinary = [growth(redactor, "\n".join(blocks(600))[:20_000])]
    hostile = [max(growth(redactor, unit * (3000 // len(unit))) for unit in HOSTILE)]
    return [
        *rows,
        row("masking a 200 kB body", "a 20 kB body", ordinary, GROWTH_TARGET),
        row(f"masking 30 kB of hostile text, worst of {len(HOSTILE)} kinds", "3 kB of it", hostile, GROWTH_TARGET),
    ]
