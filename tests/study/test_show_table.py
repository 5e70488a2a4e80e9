import pandas as pd

from melonnet.language import _, speaking
from melonnet.study.tables import translate_table


def test_headings_and_row_labels_are_translated_but_ids_and_values_stay():
    own = pd.DataFrame({"id": ["online"], "class": ["good"]}).set_index("id")
    results = pd.DataFrame({"good": [1]}, ["online"])
    with speaking("zh"):
        ids = translate_table(own._repr_html_())["text/plain"].splitlines()
        labels = translate_table(results._repr_html_())["text/plain"].splitlines()
        assert ids == [f" | {_('class')}", f"{_('id')} | ", "online | good"]
        assert labels == [" | 好瓜", f"{_('online')} | 1"]
        assert _("online") != "online"
