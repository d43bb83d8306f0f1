"""A config file, read so that labels such as `007` and `no` stay text."""

from pathlib import Path
from typing import Any

import yaml

from genedial.errors import InputError
from genedial.readers.text import read_text


def _value(path: Path, node: yaml.Node, depth: int = 0) -> Any:
    if depth > 4:
        raise InputError(f"{path}, line {node.start_mark.line + 1}: nested deeper than any setting.")
    if isinstance(node, yaml.SequenceNode):
        return [_value(path, item, depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        settings = {}
        for key, item in node.value:
            if (name := str(key.value)) in settings:
                raise InputError(f"{path}, line {key.start_mark.line + 1}: {name!r} is set twice. Keep one.")
            settings[name] = _value(path, item, depth + 1)
        return settings
    return None if node.tag.endswith(":null") else node.value


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        node = yaml.compose(read_text(path), yaml.SafeLoader)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(
            f"{path}: not valid YAML: {reason} Indent with spaces, and put a space after each colon."
        ) from None
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"{path}: must hold settings, one `key: value` to a line.")
    return _value(path, node)
