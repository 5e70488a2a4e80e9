"""A student's session in the real JupyterLab, on a copy of the workbook."""

import json
import re
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from tiny_workbook import AS_NEURON, MELONNET, lab, listening, melonnet, rival_kernel

PATIENCE = 45_000  # milliseconds
DOCUMENTS = "@jupyterlab/docmanager-extension:plugin"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    assert melonnet(home, "init", "西瓜 书").returncode == 0
    (settings := home / "settings").mkdir()
    overrides = json.dumps({DOCUMENTS: {"autosaveInterval": 777}})
    (settings / "overrides.json").write_text(overrides, encoding="utf-8")
    environment = rival_kernel(home)
    option = f"--LabApp.app_settings_dir={settings}"
    with lab(MELONNET, home / "西瓜 书", home, option, **environment) as address:
        yield address


@pytest.fixture(scope="module")
def page(browser, address):
    """Exercise 5.2, reached from the start page, after Run All."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.locator(".jp-MarkdownViewer").get_by_role("link", name="5.2").click()
    page.get_by_text(re.compile(r"Python 3.* \| Idle")).wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    page.locator(".jupyter-widgets").first.wait_for(state="attached")
    running = page.locator(".jp-InputPrompt", has_text="*")
    expect(running).to_have_count(0, timeout=PATIENCE)
    yield page
    page.close()


def cell(page, text):
    found = page.locator(".jp-CodeCell", has_text=text).first
    found.scroll_into_view_if_needed()
    return found


def test_the_server_wants_its_token_and_listens_on_loopback_only(address):
    url = urlsplit(address)
    assert re.fullmatch(r"token=\w{32,}", url.query)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"http://{url.netloc}/api/contents")
    children = psutil.Process().children()
    bound = {ip for child in children for ip in listening(child.pid, url.port)}
    assert bound in ({"127.0.0.1"}, {"127.0.0.1", "::1"})


def test_run_all_ends_without_errors_or_outside_requests(page, address):
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    expect(errors).to_have_count(0)
    expect(page.locator(".jupyter-widgets-error-widget")).to_have_count(0)
    hosts = page.evaluate(
        "performance.getEntriesByType('resource').map(r => new URL(r.name).host)"
    )
    assert set(hosts) == {urlsplit(address).netloc}


def test_a_wrong_answer_is_diagnosed_and_the_right_one_passes(page):
    task = cell(page, "def as_neuron")
    output = task.locator(".jp-OutputArea")
    expect(output).to_contain_text("○")
    for theta, verdict in [
        ("intercept - w @ mean", "✗ .*You returned the bias"),
        ("w @ mean - intercept", "^✓"),
    ]:
        editor = task.locator(".cm-content")
        editor.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(AS_NEURON.format(theta))
        page.keyboard.press("Control+Enter")
        printed = output.locator("pre")
        expect(printed).to_contain_text(re.compile(verdict), timeout=PATIENCE)


def test_hints_unfold_one_at_a_time(page):
    answers = cell(page, 'answers("5.2b")')
    expect(answers.get_by_text("Hint 2")).to_be_hidden()
    answers.get_by_text("Hint 1").click()
    expect(answers.get_by_text("Hint 2")).to_be_visible()
    expect(answers.locator("details pre")).to_be_hidden()
    answers.get_by_text("Worked solution").click()
    expect(answers.locator("details pre")).to_contain_text("def as_neuron")
    expect(answers.locator("details pre")).to_be_visible()


def test_a_slider_redraws_the_figure(page):
    widget = page.locator(".jp-OutputArea", has=page.get_by_role("slider")).first
    widget.scroll_into_view_if_needed()
    figure = widget.locator("img")
    source, before = figure.get_attribute("src"), figure.screenshot()
    widget.locator(".noUi-base").first.click(position={"x": 10, "y": 1})
    expect(figure).not_to_have_attribute("src", source, timeout=PATIENCE)
    assert figure.screenshot() != before


def test_a_saved_notebook_reopens_with_the_sliders_figure(page, address):
    still = cell(page, "explore(").locator(".jp-RenderedImage img")
    expect(still).to_have_count(0)
    with page.expect_response(
        lambda r: r.request.method == "PUT" and "/api/contents/" in r.url
    ):
        page.keyboard.press("ControlOrMeta+s")
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Restart Kernel…", exact=True).click()
    with page.expect_response(lambda response: "/restart" in response.url):
        page.locator(".jp-Dialog .jp-mod-accept").click()
    page.reload()
    page.get_by_text(re.compile(r"Python 3.* \| Idle")).wait_for()
    cell(page, "explore(")
    expect(still).to_be_visible(timeout=PATIENCE)
    expect(page.get_by_text(re.compile("(displaying|Loading) widget"))).to_have_count(0)


def test_an_administrators_settings_are_kept_beside_ours(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    api = re.sub(r"/lab.*\?", f"/lab/api/settings/{DOCUMENTS}?", address)
    with direct.open(api) as response:
        settings = json.load(response)["schema"]["properties"]
    assert settings["autosaveInterval"]["default"] == 777
    assert settings["defaultViewers"]["default"] == {"markdown": "Markdown Preview"}
