"""Old and rare office formats, through LibreOffice where it is installed."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sheaf.documents import limits, problems
from sheaf.errors import SheafError

# A document may link to files and addresses, or carry macros. None of that is wanted here.
_SETTINGS = {
    ("Common/Security/Scripting", "DisableMacrosExecution"): "true",
    ("Common/Security/Scripting", "DisableActiveContent"): "true",
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks"): "true",
    ("Writer/Content/Update", "Link"): "2",
    ("Calc/Content/Update", "Link"): "1",
}


def find_libreoffice() -> str | None:
    usual = [
        "/Applications/LibreOffice.app/Contents/MacOS",
        str(Path(os.environ.get("PROGRAMFILES", "/"), "LibreOffice", "program")),
    ]
    return shutil.which("soffice", path=os.pathsep.join([os.environ.get("PATH", ""), *usual]))


def convert(data: bytes, name: str, to: str) -> bytes:
    """`to` is a suffix, such as "docx" or "pdf"."""
    program = find_libreoffice()
    if program is None:
        raise SheafError(
            "file.needs_libreoffice",
            f"{name} is in a format that needs LibreOffice. Install LibreOffice, or open the file "
            f"and save it as .{to}.",
            f"读取 {name} 需要 LibreOffice。请安装 LibreOffice，或打开文件后另存为 .{to}。",
        )
    with TemporaryDirectory(prefix="sheaf-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        (folder / "document").write_bytes(data)
        # A profile of its own lets it run beside other workers and the user's open LibreOffice.
        profile = f"-env:UserInstallation={_profile(folder / 'profile').as_uri()}"
        _run([program, profile, "--headless", "--convert-to", to, "document"], folder, name)
        result = folder / f"document.{to}"
        if not result.exists():
            raise problems.damaged(name)
        return result.read_bytes()


def _profile(folder: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{key}" oor:op="fuse"><value>{value}</value></prop></item>'
        for (path, key), value in _SETTINGS.items()
    )
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8"
    )
    return folder


def _run(command: list[str], folder: Path, name: str) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            process.wait(limits.CONVERSION_SECONDS)
        except subprocess.TimeoutExpired as error:
            # The launcher's child does the work, so the whole tree must go.
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], stdout=quiet)
            else:
                os.killpg(process.pid, signal.SIGKILL)
            raise SheafError(
                "file.conversion_timeout",
                f"LibreOffice took too long over {name}. Open it and save it as a PDF.",
                f"LibreOffice 转换 {name} 超时。请打开文件后另存为 PDF。",
            ) from error
