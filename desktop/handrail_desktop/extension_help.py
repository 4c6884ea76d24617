"""How to load the extension into the person's own browser."""

import shutil
from pathlib import Path

from handrail.faults import Fault
from handrail_extension import FOLDER
from handrail_policies.wording import Wording

STEPS = (
    Wording(
        "Open chrome://extensions (edge://extensions in Edge), and switch on Developer mode.",
        "打开 chrome://extensions（Edge 为 edge://extensions），并开启“开发者模式”。",
    ),
    Wording(
        "Press “Load unpacked”, and choose the extension's folder.",
        "点击“加载已解压的扩展程序”，选择扩展所在的文件夹。",
    ),
    Wording(
        "With Handrail running, open the extension from the toolbar and press “Pair with Handrail”.",
        "保持 Handrail 运行，在工具栏中打开扩展，点击“与 Handrail 配对”。",
    ),
    Wording(
        "Approve in Handrail if both show the same code. Then press “Supervise this tab” where your agent works.",
        "若两边显示的配对码相同，请在 Handrail 中批准。然后在智能体工作的标签页上点击“监督此标签页”。",
    ),
)


def write_zip(file: Path) -> Path:
    try:
        base = file.with_suffix("") if file.suffix.lower() == ".zip" else file
        return Path(shutil.make_archive(str(base.absolute()), "zip", FOLDER))
    except OSError as error:
        raise Fault(f"{file} cannot be written: {error.strerror}.") from None
