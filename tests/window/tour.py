"""Visits every screen, in either language. It needs a table with something to review."""

from playwright.sync_api import expect

from tests.window.driving import button, cell, choose


def tour(page, language, table, picture, word_file):
    """Yields each screen's name while it is shown."""

    def said(en, zh):
        return zh if language == "zh" else en

    def press(en, zh):
        button(page, said(en, zh)).first.click()

    def pick(text):
        page.keyboard.press("Control+k")
        page.keyboard.type(text)
        page.get_by_role("option", name=text).first.click()

    def shown(selector):
        expect(page.locator(selector).first).to_be_visible()

    shown(".job")
    yield "home"
    page.locator(".job").nth(1).click()
    shown("dialog select")
    yield "job"
    page.keyboard.press("Escape")
    page.keyboard.press("Control+k")
    yield "palette"
    page.keyboard.press("Escape")

    pick(table)
    cell(page, 1, 1).click()
    shown(".mark.value")
    yield "table"
    cell(page, 1, 1).click(button="right")
    yield "menu"
    page.keyboard.press("Escape")
    page.keyboard.press("Alt+r")
    shown(".review-card")
    shown(".page img")
    yield "review"
    page.keyboard.press("Escape")
    press("Add a column…", "添加列…")
    press("By a formula", "公式计算")
    yield "column"
    page.keyboard.press("Escape")
    page.keyboard.press("Control+i")
    press("Run the parser", "运行解析")
    shown(".fields")
    yield "agents"
    press("Discard", "放弃")
    page.keyboard.press("Control+i")
    press("Totals", "汇总")
    shown(".figures")
    yield "totals"

    pick(picture)
    press("Show the structure", "显示版面结构")
    shown(".block-box")
    yield "document"
    pick(word_file)
    shown(".block")
    yield "blocks"
    press("Templates", "模板")
    page.get_by_role("region", name=said("Templates", "模板")).locator(".entry-name").nth(1).click()
    page.locator(".template-field-head").first.click()
    shown(".mark")
    yield "template"

    page.keyboard.press("Control+j")
    page.locator(".node").nth(1).click()
    shown(".side-panel .field")
    yield "workflow"
    press("Steps", "步骤")
    press("Add a node", "添加节点")
    shown(".side-panel .fields")
    yield "steps"
    page.locator(".node-palette .option").nth(1).click()
    press("Versions", "版本")
    shown(".node.added")
    yield "versions"
    press("More about this workflow", "工作流的更多操作")
    choose(page, said("Discard the changes", "放弃修改"))
    press("Runs", "运行记录")
    page.locator(".run").last.click()
    shown(".run-rows li")
    yield "runs"
    page.keyboard.press("Control+j")

    press("Bin", "回收站")
    yield "bin"
    press("Settings", "设置")
    yield "settings"
    press("Models", "模型")
    shown(".empty")
    yield "models"
    press("Connect a model", "连接模型")
    yield "model"
    page.keyboard.press("Escape")
