"""Discord's limits, checked on the JSON of a message."""

import re

import regex


def walk(components):
    for component in components:
        yield component
        yield from walk(component.get("components", ()))
        if "accessory" in component:
            yield component["accessory"]


def text_of(components):
    return "\n".join(component["content"] for component in walk(components) if component["type"] == 10)


def outside_code(text):
    return re.sub("`[^`\n]+`", "", re.sub("```\n.*?\n```", "", text, flags=re.DOTALL))


def check_message(components):
    everything = list(walk(components))
    texts = [component["content"] for component in everything if component["type"] == 10]
    assert 1 <= len(everything) <= 40
    assert sum(map(len, texts)) <= 4000
    assert sum(len(text.encode()) + 12 for text in texts) <= 10_170
    for text in texts:
        assert text.strip()
        assert "`" not in outside_code(text), text
        assert all("```" not in block for block in re.findall("```\n(.*?)\n```", text, re.DOTALL))

    ids = [component["custom_id"] for component in everything if "custom_id" in component]
    assert len(set(ids)) == len(ids)
    assert all(1 <= len(custom_id) <= 100 for custom_id in ids)
    shown = list(texts)
    for component in everything:
        if component["type"] == 3:
            options = component["options"]
            assert 1 <= len({option["value"] for option in options}) == len(options) <= 25
            assert all(o["label"].strip() and len(o["label"]) <= 100 >= len(o.get("description", "")) for o in options)
            shown += [option["label"] for option in options]
        if component["type"] == 12:
            assert 1 <= len(component["items"]) <= 10
            assert all(1 <= len(item["description"]) <= 1024 for item in component["items"])
            shown += [item["description"] for item in component["items"]]
    for text in shown:
        assert not regex.search(r"(?![\n\u200c\u200d])\p{C}", text.replace("`\u200b", "`")), text
