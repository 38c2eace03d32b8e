"""A tab's line to the server, on which a test decides the order of a race."""

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg


def ends_the_script(message):
    sent = ForwardMsg.FromString(message)
    return sent.HasField("script_finished") and sent.script_finished == sent.FINISHED_SUCCESSFULLY


class Line:
    """Make it before the tab's first visit."""

    def __init__(self, tab):
        self.lose_next = False
        """Whether the browser's next message is lost."""
        self.hold_from = None
        """Picks a message of the server's. That and all later ones wait for `release`."""
        self._held = []
        tab.route_web_socket("**/_stcore/stream", self._connect)

    def release(self):
        self.hold_from = None
        while self._held:
            self._browser.send(self._held[0])
            del self._held[0]

    def _connect(self, browser):
        self._browser, self._server = browser, browser.connect_to_server()
        browser.on_message(self._up)
        self._server.on_message(self._down)

    def _up(self, message):
        if not self.lose_next:
            self._server.send(message)
        self.lose_next = False

    def _down(self, message):
        if self._held or (self.hold_from and self.hold_from(message)):
            self._held.append(message)
        else:
            self._browser.send(message)
