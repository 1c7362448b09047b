"""The calls of one user agent, each from its INVITE until its signalling is over."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import partial

from gateway.sip.core import Core
from gateway.sip.dialling import DialArguments, Dialling, Diallings, EarlyDialog
from gateway.sip.dialog import DialogId
from gateway.sip.hop import Hop
from gateway.sip.invitation import Invitation
from gateway.sip.session import Session
from gateway.sip.transaction import ServerTransaction

Call = Session | Invitation | EarlyDialog


class CallTable:
    """Makes each call, and follows it by its callbacks."""

    def __init__(self, core: Core) -> None:
        self.invitations: dict[DialogId, Invitation] = {}
        self.diallings = Diallings()
        self.sessions: dict[DialogId, Session] = {}
        self._core = core
        self._call_ids: Counter[str] = Counter()  # of the sessions
        self._unacknowledged: set[DialogId] = set()  # sessions that have yet to see their first ACK

    @property
    def half_open(self) -> int:
        """Incoming calls that are not yet answered, or not yet acknowledged."""
        return len(self.invitations) + len(self._unacknowledged)

    @property
    def awaits_peers(self) -> bool:
        return bool(self.sessions or self.diallings.pending)

    def find(self, key: DialogId) -> Call | None:
        return self.sessions.get(key) or self.invitations.get(key) or self.diallings.early_dialogs.get(key)

    def has_session(self, call_id: str) -> bool:
        return call_id in self._call_ids

    def uses(self, hop: Hop) -> bool:
        return (
            any(session.channel.peer == hop for session in self.sessions.values())
            or any(invitation.peer == hop for invitation in self.invitations.values())
            or any(dialling.peer == hop for dialling in self.diallings.pending)
        )

    def receive(self, invite: ServerTransaction, account: str | None, contact_users: Container[str]) -> Invitation:
        invitation = Invitation(self._core, invite, account, contact_users=contact_users)
        invitation.on_session = self._add_unacknowledged
        invitation.on_settled = partial(self.invitations.pop, invitation.dialog_id, None)
        self.invitations[invitation.dialog_id] = invitation
        return invitation

    def dial(self, arguments: DialArguments, hops: Sequence[Hop]) -> Dialling:
        return Dialling(self._core, arguments, hops, self.diallings, self._add)

    def end_all(self) -> None:
        for invitation in list(self.invitations.values()):
            invitation.withdraw(503)
        for dialling in list(self.diallings.pending):
            dialling.fail("the user agent is closed", reason="ended")
        for session in list(self.sessions.values()):
            session.hang_up()

    def abort_all(self) -> None:
        """Those whose peers have not confirmed the end."""
        for session in list(self.sessions.values()):
            session.abort()
        self.diallings.pending.clear()

    def _add(self, session: Session) -> None:
        key = session.dialog.id
        if key not in self.sessions:
            self._call_ids[key.call_id] += 1
        self.sessions[key] = session
        session.on_acknowledged = partial(self._unacknowledged.discard, key)
        session.on_discarded = partial(self._remove, key)

    def _add_unacknowledged(self, session: Session) -> None:
        self._add(session)
        self._unacknowledged.add(session.dialog.id)

    def _remove(self, key: DialogId) -> None:
        self._unacknowledged.discard(key)
        if self.sessions.pop(key, None):
            self._call_ids[key.call_id] -= 1
            if not self._call_ids[key.call_id]:
                del self._call_ids[key.call_id]
