import json
import os
import random
import signal
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

import pytest
from pages import (
    DESKTOP,
    HOSTILE,
    LANDSCAPE,
    PHONE,
    PROJECTOR,
    ZOOMED,
    assert_easy_to_use,
    is_in_view,
    picture,
    press,
)
from playwright.sync_api import expect
from support import ROOT

from neuron.page.playground import replies
from neuron.page.playground.practice import LEVELS, problem
from neuron.page.playground.server import MOST_BYTES, Playground


@pytest.fixture(scope="module")
def server():
    with Playground(0) as running:
        Thread(target=running.serve_forever, args=[0.02], daemon=True).start()
        yield running
        running.shutdown()


def send(server, path="/", body=None, **headers):
    connection = HTTPConnection("127.0.0.1", server.server_port)
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_the_server_refuses_what_its_page_would_not_send(server):
    request = json.dumps({"formula": "x^2", "numbers": {}})
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert send(server)[0] == send(server, Host=f"localhost:{server.server_port}")[0] == 200
    assert send(server, "/show", request)[0] == 200
    for host in "other.invalid", "localhost.other.invalid", "localhost:1@other.invalid", "":
        assert send(server, Host=host)[0] == send(server, "/show", request, Host=host)[0] == 403
    assert send(server, "/show", "", Content_Length=str(MOST_BYTES + 1))[0] == 413
    assert send(server, "/show", "", Content_Length="-1")[0] == 411
    assert send(server, "/show", request, Content_Type="text/plain")[0] == 415
    assert send(server, "/player.js")[0] == send(server, "/page", request)[0] == 404
    for body in (
        "",
        "[]",
        "[" * 90_000,
        '{"formula": 1, "numbers": {}}',
        '{"formula": "x"}',
        b"\xff",
    ):
        assert send(server, "/show", body)[0] == 400


def test_no_request_touches_a_file_or_starts_a_program():
    code = """
import sys
from neuron.page.playground import replies
request = dict(formula="tanh(w*x)^2", numbers={}, name="w", answer="x", level="hard")
def watch(event, arguments):
    ours = ".py", ".pyc", ".html", ".css", ".js", ".json"
    is_own = event == "open" and str(arguments[0]).endswith(ours)
    if event in ("open", "subprocess.Popen", "os.mkdir") and not is_own:
        print(event, arguments)
sys.addaudithook(watch)
for reply in replies.REPLIES.values():
    reply(request)
"""
    assert subprocess.check_output([sys.executable, "-B", "-c", code], cwd=ROOT, text=True) == ""


@pytest.mark.skipif(os.name == "nt", reason="there a program cannot be sent Ctrl-C alone")
def test_the_command_prints_its_address_and_stops_on_ctrl_c(server):
    command = [sys.executable, "-m", "neuron", "play", "--no-browser", "--port"]
    options = {"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell ignores Ctrl-C for what it runs in the background, and a child inherits that.
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*command, "0"], **options, **listening) as process:
        assert process.stdout.readline().startswith("http://127.0.0.1:")
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    taken = subprocess.run([*command, str(server.server_port)], **options)
    assert taken.returncode == 2
    assert "cannot be used" in taken.stderr


def test_names_get_numbers_at_which_the_formula_works():
    reply = replies.show({"formula": "z = ln(x - 50); z*y", "numbers": {"y": "1/4", "z": "7"}})
    numbers = dict(reply["numbers"])
    assert numbers.keys() == {"x", "y"}
    assert float(numbers["x"]) > 50
    assert numbers["y"] == "1/4"
    with pytest.raises(ValueError, match=r"log\(-1"):
        replies.show({"formula": "ln(x)", "numbers": {"x": "-1"}})


@pytest.mark.parametrize("level", LEVELS)
def test_practice_problems_are_fresh_and_have_questions(level):
    rng = random.Random(0)
    problems = [problem(level, rng) for _ in range(25)]
    assert len(set(map(str, problems))) > 22
    for formula, numbers in problems:
        reply = replies.show({"formula": formula, "numbers": {n: str(numbers[n]) for n in numbers}})
        assert sum("question" in frame for frame in reply["deck"]["runs"][0]) >= 3


def test_a_formula_too_large_for_a_slide_is_shown_whole():
    reply = replies.show({"formula": "a = 3; " + "sin(a*x + " * 9 + "1" + ")" * 9, "numbers": {}})
    assert sum("= sin(" in frame["caption"] for frame in reply["deck"]["runs"][0]) == 9
    assert reply["numbers"] == [("x", "3")]


def test_a_number_that_was_made_up_never_blocks_a_formula(visit, server):
    page = visit(server.address + "#formula=x+y&y=1e+1")
    expect_inputs(page, "x = 3, y = 10")
    page.fill("#formula", "")
    page.type("#formula", "sqrt(1-x^2)")
    expect(page.locator("#stage")).to_contain_text("sqrt")
    page.fill("#formula", "sqrt(1-y)")
    expect(page.locator("#error")).to_contain_text("sqrt(-9")
    page.fill("[name=y]", "")
    expect(page.locator("#error")).to_contain_text("for y")
    page.fill("[name=y]", "-3")
    expect_inputs(page, "y = −3")


def expect_inputs(page, text):
    expect(page.locator("#caption")).to_have_text(f"Inputs: {text}")


def test_edits_errors_and_the_address(visit, server):
    page = visit(server.address + "#formula=a*b&a=4&b=5")
    expect_inputs(page, "a = 4, b = 5")
    page.fill("[name=b]", "1/4")
    expect_inputs(page, "a = 4, b = 0.25")
    good, last_good_address = picture(page), page.url

    page.evaluate("lastEdit = -Infinity")  # as after a pause
    page.fill("#formula", f"a*(b {HOSTILE}")
    expect(page.locator("#error")).to_contain_text("^")
    assert picture(page) == good
    assert page.locator("img").count() == 0
    page.fill("#formula", "a^2 + b")
    expect(page.locator("#error")).to_be_empty()
    page.reload()
    expect_inputs(page, "a = 4, b = 0.25")
    assert press(page, "n").endswith("= 16.25")
    page.evaluate("history.back()")
    expect(page.locator("#formula")).to_have_value("a*b")
    expect(page.locator("#stage")).to_contain_text("a·b")
    assert page.evaluate("location.href") == last_good_address


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_practice_marking_and_the_slides(visit, server, size):
    page = visit(server.address + "#formula=(w*x)^2&w=2&x=3", size)
    expect_inputs(page, "w = 2, x = 3")
    assert_easy_to_use(page, size)
    for answer, verdict in ("2*u1*x", "Right"), ("-36", "sign"), ("1/2x", "two ways"):
        page.fill("#derivative", answer)
        page.press("#derivative", "Enter")
        expect(page.locator("#verdict")).to_contain_text(verdict)

    # The link is caught, since a browser would put the download in the user's own folder.
    page.evaluate("() => { URL.createObjectURL = (blob) => { window.saved = blob; return '' } }")
    page.evaluate(
        "() => { HTMLAnchorElement.prototype.click = () => document.body.isSaved = true }"
    )
    page.click("#download")
    expect(page.locator("body")).to_have_js_property("isSaved", True)
    Path("s.html").write_text(page.evaluate("saved.text()"), "utf-8")

    page.click("[data-level=medium]")
    expect(page.locator("#formula")).not_to_have_value("(w*x)^2")
    expect(page.locator("#quiz")).to_have_attribute("aria-pressed", "true")
    assert press(visit("s.html"), "End").endswith("= 24")


def test_a_derivative_and_its_variable_outlast_a_typo_and_a_reload(visit, server):
    page = visit(server.address + "#formula=w*x&w=2&x=3")
    page.select_option("#name", "x")
    page.fill("#derivative", "w")
    for formula, inputs in ("w", "w = 2"), ("w*x", "w = 2, x = 3"):
        page.fill("#formula", formula)
        expect(page.locator("#caption")).to_have_text(f"Inputs: {inputs}")
    page.reload()
    expect_inputs(page, "w = 2, x = 3")
    page.click("#mark")
    expect(page.locator("#verdict")).to_contain_text("Right")


def field_names(page):
    return page.locator("#numbers input").evaluate_all("(all) => all.map((each) => each.name)")


def test_a_number_that_is_half_typed_keeps_its_field_and_the_cursor(visit, server):
    page = visit(server.address)
    expect_inputs(page, "w = 2, x = 3, b = 1, y = 4")
    page.fill("#formula", "(w1*x1 + w2*x2 + b - y)^2")
    expect(page.locator("[name=w2]")).to_be_visible()
    page.fill("[name=w1]", "-")
    expect(page.locator("#error")).to_contain_text("for w1")
    assert field_names(page) == ["b", "w1", "w2", "x1", "x2", "y"]
    page.keyboard.type("3")
    expect(page.locator("#caption")).to_contain_text("w1 = −3")


def test_no_answer_is_lost_while_the_problem_is_the_same(visit, server):
    page = visit(server.address + "#formula=(w*x)^2&w=2&x=3&quiz=on")
    expect_inputs(page, "w = 2, x = 3")
    press(page, "End", "1", "2", "Enter", "ArrowRight")

    def expect_the_second_question():
        expect(page.locator("#error")).to_be_empty()
        expect(page.locator("#caption")).to_contain_text("∂J/∂w = ?")
        assert "∂J/∂u₁ = 12" in picture(page)

    expect_the_second_question()
    page.fill("#formula", "(w*x)^")
    expect(page.locator("#error")).not_to_be_empty()
    page.fill("#formula", "(w*x)^2")
    expect_the_second_question()
    page.reload()
    expect_the_second_question()
    page.fill("#formula", "w + x")
    expect(page.locator("#stage")).to_contain_text("w + x")
    page.evaluate("history.back()")
    expect_the_second_question()


def test_a_practice_link_opens_with_the_quiz_on(visit, server):
    page = visit(server.address)
    page.click("[data-level=easy]")
    expect(page.locator("#quiz")).to_have_attribute("aria-pressed", "true")
    link = page.evaluate("location.href")
    expect(visit(link).locator("#quiz")).to_have_attribute("aria-pressed", "true")


def test_what_is_out_of_date_looks_so_and_is_not_acted_on(visit, server):
    page = visit(server.address + "#formula=w^2&w=3")
    expect_inputs(page, "w = 3")
    page.fill("#derivative", "6")
    page.press("#derivative", "Enter")
    expect(page.locator("#verdict")).to_contain_text("Right")
    page.keyboard.type("0")
    expect(page.locator("#verdict")).to_be_empty()
    page.fill("#formula", "w^2 + (")
    for button in "#mark", "#download":
        expect(page.locator(button)).to_be_disabled()
    expect(page.locator("#stage")).to_have_css("opacity", "0.3")
    page.press("#derivative", "Enter")
    assert press(page, "Escape", "End") == "Inputs: w = 3"
    assert page.text_content("#verdict") == ""


def test_e_is_eulers_number_until_it_is_given_one(visit, server):
    page = visit(server.address + "#formula=e^x&x=2")
    expect_inputs(page, "x = 2")
    page.fill("[name=e]", "3")
    expect_inputs(page, "e = 3, x = 2")
    page.fill("[name=e]", "")
    expect_inputs(page, "x = 2")


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE, PROJECTOR])
def test_an_error_and_a_verdict_come_into_view(visit, server, size):
    page = visit(server.address + "#formula=a*b*c*d*f*g", size)
    page.fill("#derivative", "1")
    page.press("#derivative", "Enter")
    expect(page.locator("#verdict")).to_contain_text("Wrong")
    assert is_in_view(page, "#verdict")
    page.fill("#formula", "a*b + c*d + " * 5 + "? + a*b" * 9)
    expect(page.locator("#error")).to_contain_text("^")
    assert is_in_view(page, "#error")
    fault, pointer = page.evaluate("""() => ["?", "^"].map((sign) => {
      const [text, range] = [document.querySelector("#error code").firstChild, new Range()];
      range.setStart(text, text.data.indexOf(sign));
      range.setEnd(text, text.data.indexOf(sign) + 1);
      return range.getBoundingClientRect().toJSON();
    })""")
    assert abs(fault["x"] - pointer["x"]) < 2 < pointer["y"] - fault["y"] < 2 * fault["height"]
    assert fault["right"] < size[0]


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE, ZOOMED, DESKTOP, PROJECTOR])
def test_a_question_and_its_feedback_are_in_view(visit, server, size):
    page = visit(server.address + "#formula=z = w*x + b; J = (z - y)^2&quiz=on", size)
    expect(page.locator("#caption")).to_contain_text("Inputs")
    press(page, "End", "1", "Enter")
    assert all(is_in_view(page, each) for each in ("#feedback", "#caption", "#guess", "#reveal"))
    font = page.locator("#caption").evaluate("(e) => parseFloat(getComputedStyle(e).fontSize)")
    assert font >= max(14, size[1] / 48)
    caption, box = (page.locator(each).first.bounding_box() for each in ("#caption", ".node"))
    assert box["y"] - caption["y"] < size[1] / 2
