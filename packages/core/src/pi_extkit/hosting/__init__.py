"""The one implementation of `Host`, for pi and for tests."""

from pi_extkit.hosting.conversation import HostedConversation
from pi_extkit.hosting.screen import HostedScreen
from pi_extkit.hosting.session import HostedSession
from pi_extkit.hosting.shell import HostedShell
from pi_extkit.hosting.storage import HostedStorage


class BackedHost(HostedConversation, HostedScreen, HostedSession, HostedShell, HostedStorage):
    """Turns each call into an effect, a query or a dialog. `Host` documents them."""
