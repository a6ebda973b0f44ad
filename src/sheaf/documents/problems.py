"""Why a file could not be read, and what to know about one that was, in a clerk's words."""

from collections.abc import Iterator
from contextlib import contextmanager

from sheaf.errors import Message, NotADocumentError, SheafError


def empty(name: str) -> SheafError:
    return SheafError(
        "file.empty",
        f"{name} is empty. Copy or download it again.",
        f"{name} 是空文件。请重新复制或下载。",
    )


def blank(name: str) -> SheafError:
    return SheafError(
        "file.empty",
        f"{name} has no text in it. Check that it is the right file.",
        f"{name} 里没有任何文字。请确认是否选对了文件。",
    )


def damaged(name: str) -> SheafError:
    return SheafError(
        "file.damaged",
        f"{name} is damaged or incomplete. Copy or download it again, or ask the sender for it.",
        f"{name} 已损坏或不完整。请重新复制、下载，或向发送方索取。",
    )


@contextmanager
def blame_file(name: str) -> Iterator[None]:
    """Parsers of other people's formats raise anything at all on bytes that they don't expect."""
    try:
        yield
    except (SheafError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise damaged(name) from error


def needs_password(name: str, *, tried: bool) -> SheafError:
    if tried:
        return SheafError(
            "file.wrong_password",
            f"The password does not open {name}. Check it and try again.",
            f"密码无法打开 {name}。请核对后重试。",
        )
    return SheafError(
        "file.password",
        f"{name} is protected by a password. Give the password, or save a copy without one.",
        f"{name} 有密码保护。请提供密码，或另存一份不带密码的副本。",
    )


def locked(name: str) -> SheafError:
    return SheafError(
        "file.password",
        f"{name} is protected by a password. Open it and save a copy without one.",
        f"{name} 有密码保护。请打开后另存一份不带密码的副本。",
    )


def locked_member(name: str) -> SheafError:
    return SheafError(
        "file.password",
        f"{name} is in an archive with a password. Unpack the archive and add its files.",
        f"{name} 所在的压缩包有密码。请解压后再添加其中的文件。",
    )


def misnamed(name: str) -> SheafError:
    return SheafError(
        "file.misnamed",
        f"{name} is not the kind of file that its name says. It may be a failed download: "
        "download it again, or correct its name.",
        f"{name} 的内容与扩展名不符，可能是下载失败。请重新下载，或更正文件名。",
    )


def unsupported_archive(name: str) -> SheafError:
    return SheafError(
        "file.archive",
        f"{name} is an archive. Unpack it and give Sheaf the files inside.",
        f"{name} 是压缩包。请解压后再添加其中的文件。",
    )


def unsupported(name: str) -> SheafError:
    return SheafError(
        "file.unsupported",
        f"Sheaf cannot read the format of {name}. Save or print it as a PDF.",
        f"无法读取 {name} 的格式。请另存或打印为 PDF。",
    )


def not_a_document(name: str) -> NotADocumentError:
    return NotADocumentError(
        "file.not_document", f"{name} is not a document.", f"{name} 不是文档。"
    )


def hidden_text(page: int) -> Message:
    return Message(
        "document.hidden_text",
        f"Page {page} has text that a person cannot see. It was left out.",
        f"第 {page} 页含有肉眼看不见的文字，已忽略。",
    )


def broken_text(page: int) -> Message:
    return Message(
        "document.broken_text",
        f"The text stored in page {page} is garbled, so the page was read as a picture.",
        f"第 {page} 页内嵌的文字是乱码，已按图片识别。",
    )


def poor_scan(page: int) -> Message:
    return Message(
        "document.poor_scan",
        f"Page {page} is hard to read. Scan or photograph it again, sharper and in better light.",
        f"第 {page} 页不够清晰。请在光线充足处重新扫描或拍摄。",
    )


HIDDEN_TEXT = Message(
    "document.hidden_text",
    "The document has text that a person cannot see. It was left out.",
    "文档含有肉眼看不见的文字，已忽略。",
)
PENDING_REVISIONS = Message(
    "document.revisions",
    "The document has tracked changes that nobody has accepted. It was read as if they all were.",
    "文档含有尚未接受的修订，已按全部接受后的文字读取。",
)
UNCALCULATED = Message(
    "document.uncalculated",
    "Some formulas have no saved result and were read as empty. Open the workbook and save it.",
    "部分公式没有保存计算结果，已按空白读取。请打开工作簿并重新保存。",
)
