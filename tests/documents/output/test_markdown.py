from markdown_it import MarkdownIt

from sheaf.documents.output.as_markdown import to_markdown
from tests.documents.structure.typeset import drawn


def html(draw):
    return MarkdownIt("commonmark").enable("table").render(to_markdown(drawn(draw)))


def test_blocks_become_headings_paragraphs_and_lists():
    def draw(pen):
        pen.text(50, 160, "Terms", 18)
        wrapped = [
            ["Goods leave the warehouse within three working days of deliv-"],
            ["ery of the order."],
        ]
        pen.rows([50], 190, wrapped, 12)
        pen.rows([50, 65], 230, [["•", "By road"], ["•", "By rail"]])

    assert html(draw) == (
        "<h1>Terms</h1>\n"
        "<p>Goods leave the warehouse within three working days of delivery of the order.</p>\n"
        "<ul>\n<li>By road</li>\n<li>By rail</li>\n</ul>\n"
    )


def test_text_that_looks_like_markup_stays_text():
    def draw(pen):
        pen.text(50, 160, "# <b>not</b> *bold* [x](y)")
        pen.grid([50, 150, 250], [200, 220, 240])
        pen.rows([55, 155], 214, [["Name", "Value"], ["a|b", "<i>"]], 20)

    rendered = html(draw)
    assert "<p># &lt;b&gt;not&lt;/b&gt; *bold* [x](y)</p>" in rendered
    assert "<td>a|b</td>\n<td>&lt;i&gt;</td>" in rendered
