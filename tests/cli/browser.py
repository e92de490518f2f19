"""Drives headless Chromium over its DevTools pipe."""

import base64
import json
import os
import select
import subprocess

TIMEOUT_SECONDS = 120


class Browser:
    def __init__(self, program, profile):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars"]
        options += ["--disable-background-networking", "--disable-component-update"]
        options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
        options += ["--remote-debugging-pipe", f"--user-data-dir={profile}"]
        # Chromium wants the pipe as its descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *options],
            stdin=commands,
            stdout=replies,
        )
        os.close(commands)
        os.close(replies)
        self.unread = b""
        self.calls = 0
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)

    def close(self):
        os.close(self.commands)
        os.close(self.replies)
        self.process.wait(TIMEOUT_SECONDS)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], TIMEOUT_SECONDS)[0], "Chromium is silent"
            block = os.read(self.replies, 1 << 20)
            assert block, "Chromium has quit"
            self.unread += block
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def wait_for(self, method, **wanted):
        while not any(wanted.items() <= found.items() for found in self.seen(method)):
            self.receive()

    def open(self, path, width=1280, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        started = self.call("Page.navigate", url=path.resolve().as_uri())
        self.wait_for("Page.lifecycleEvent", name="load", loaderId=started["loaderId"])

    def evaluate(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def draw_all(self):
        self.evaluate("drawAll().then(() => null)")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((element) => element.textContent)")

    def screenshot(self, selector="body"):
        """The element as a PNG file's bytes."""
        box = self.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
        )
        clip = {**{key: box[key] for key in ("x", "y", "width", "height")}, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(shot["data"])

    @property
    def complaints(self):
        """Exceptions, and anything at all on the console."""
        methods = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [found for method in methods for found in self.seen(method)]

    @property
    def requests(self):
        """The addresses that the page asked for, its own included."""
        asked = [found["request"]["url"] for found in self.seen("Network.requestWillBeSent")]
        return [url for url in asked if not url.startswith(("data:", "blob:"))]
