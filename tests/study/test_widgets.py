from matplotlib.figure import Figure

from melonnet.language import speaking
from melonnet.study import figures, widgets


def test_the_caption_under_live_controls_says_which_values_it_describes(monkeypatch):
    shown = []
    monkeypatch.setattr(figures, "display", lambda data, **options: shown.append(data))
    with speaking("zh"):
        widgets.explore(lambda q: Figure((1, 1)), "八个神经元。", q=("q", [4, 8], 8))
    assert shown[-1]["text/plain"] == "【图】八个神经元。（以上说明对应控件的初始值。）"
