"""What a PBX does during a call."""

import asyncio
import base64

import pytest

from gateway.sip import CallFailed, ParseError
from tests.sip.wire import OFFER, reply

KEY = base64.b64encode(bytes(range(30))).decode()
SECURE = OFFER.replace("AVP", "SAVP") + f"a=crypto:7 AES_CM_128_HMAC_SHA1_32 inline:{KEY}|2^31\r\n"
TIMER = {"Supported": "timer", "Session_Expires": "90"}


async def test_hold_and_resume_on_a_new_port_and_codec(rig):
    peer, changes = await rig.peer(), []
    to = await peer.call()
    rig.sessions[0].on_media = changes.append
    held = await peer.ask("INVITE", cseq=2, To=to, body=OFFER + "a=sendonly\r\n")
    resumed = await peer.ask("UPDATE", cseq=3, To=to, body=OFFER.replace("4000", "4002").replace("0 8", "9"))
    assert b"a=recvonly" in held.body and b" 2 IN IP4" in held.body
    assert b"a=sendrecv" in resumed.body and b" 3 IN IP4" in resumed.body and b"G722/8000" in resumed.body
    assert [(m.on_hold, m.sends, m.receives, m.remote.port, m.codec) for m in changes] == [
        (True, False, True, 4000, "PCMU"),
        (False, True, True, 4002, "G722"),
    ]


@pytest.mark.parametrize("answer", [OFFER.replace("0 8", "8"), ""])
async def test_invite_without_sdp(rig, answer):
    peer = await rig.peer()
    ok = await peer.ask("INVITE")
    to, session = ok.headers.get("To"), rig.sessions[0]
    assert b"m=audio 5000 RTP/AVP 0 8 9 101" in ok.body and session.media is None
    assert (await peer.ask("UPDATE", cseq=2, To=to, body=OFFER)).status == 491
    peer.request("ACK", To=to, body=answer)
    if answer:
        assert await peer.heard_nothing() and session.media.codec == "PCMA"
    else:
        assert ((await peer.next()).method, await session.ended) == ("BYE", "bad_answer")


async def test_reinvite_without_sdp_takes_a_call_off_hold(rig):
    peer = await rig.peer()
    to = await peer.call()
    await peer.ask("UPDATE", cseq=2, To=to, body=OFFER + "a=inactive\r\n")
    assert b"a=sendrecv" in (await peer.ask("INVITE", cseq=3, To=to)).body
    peer.request("ACK", cseq=3, To=to, body=OFFER)
    assert await peer.heard_nothing() and not rig.sessions[0].media.on_hold


async def test_telephone_event_at_the_audio_rate_and_rtcp(rig):
    peer = await rig.peer()
    events = "a=rtpmap:101 telephone-event/48000\r\na=rtpmap:102 telephone-event/8000\r\na=rtcp:4444\r\n"
    ok = await peer.ask("INVITE", body=OFFER.replace("0 8", "0 101 102") + events)
    session = rig.sessions[0]
    assert b"RTP/AVP 0 102\r\n" in ok.body and (session.media.dtmf_payload_type, session.media.rtcp.port) == (102, 4444)
    ok = await peer.ask("UPDATE", cseq=2, To=ok.headers.get("To"), body=OFFER + "a=rtcp-mux\r\n")
    assert b"a=rtcp-mux" in ok.body and session.media.rtcp == session.media.remote


@pytest.mark.parametrize(
    ("policy", "offer", "status"),
    [
        ("off", SECURE, 488),
        ("optional", OFFER, 200),
        ("optional", SECURE, 200),
        ("required", OFFER, 488),
        ("required", SECURE.replace("2^31", "2^31|1:4"), 488),
        ("required", SECURE.replace("2^31", "2^31 UNENCRYPTED_SRTP"), 488),
    ],
)
async def test_srtp_policy(rig, policy, offer, status):
    assert (await (await rig.peer(srtp=policy)).ask("INVITE", body=offer)).status == status


async def test_new_key_from_the_peer_leaves_ours(rig):
    peer = await rig.peer(srtp="required")
    ok = await peer.ask("INVITE", body=SECURE)
    first = rig.sessions[0].media.srtp
    assert b"a=crypto:7 AES_CM_128_HMAC_SHA1_32 inline:" + base64.b64encode(first.local_key) in ok.body
    assert first.remote_key == bytes(range(30)) and "key" not in repr(first)
    await peer.ask("INVITE", cseq=2, To=ok.headers.get("To"), body=SECURE.replace(KEY, "A" * 40))
    second = rig.sessions[0].media.srtp
    assert (second.local_key, second.remote_key) == (first.local_key, bytes(30))


@pytest.mark.parametrize(
    ("kind", "body", "status", "keys"),
    [
        ("application/dtmf-relay", "Signal= 11\r\nDuration=160", 200, ["#"]),
        ("application/dtmf", "5", 200, ["5"]),
        ("application/dtmf-relay", "d=4", 200, ["4"]),
        ("application/dtmf", "Signal=*\r\nDuration=160", 200, ["*"]),
        ("application/vnd.nortelnetworks.digits", "p=Digit-Collection\r\ny=Digits\r\nd=4\r\n", 200, ["4"]),
        ("application/dtmf-relay", "Signal=x", 400, []),
        ("text/plain", "5", 415, []),
    ],
)
async def test_info(rig, kind, body, status, keys):
    peer, pressed = await rig.peer(), []
    to = await peer.call()
    rig.sessions[0].on_dtmf = pressed.append
    assert ((await peer.ask("INFO", cseq=2, To=to, body=body, Content_Type=kind)).status, pressed) == (status, keys)


async def test_short_session_interval_is_refused(rig):
    refusal = await (await rig.peer()).ask("INVITE", **TIMER | {"Session_Expires": "30"})
    assert (refusal.status, refusal.headers.get("Min-SE")) == (422, "90")


@pytest.mark.parametrize("method", ["INVITE", "UPDATE"])
async def test_session_lives_while_the_peer_refreshes_it(rig, skip, method):
    peer = await rig.peer()
    to = await peer.call(**TIMER)
    for cseq in (2, 3, 4):
        ok = await peer.ask(method, cseq=cseq, To=to, body=OFFER, **TIMER)
        assert (ok.headers.get("Session-Expires"), ok.headers.get("Require")) == ("90;refresher=uac", "timer")
        peer.request("ACK", cseq=cseq, To=to)
        assert await peer.heard_nothing()
        await skip(45)
    assert not rig.sessions[0].ended.done()
    await skip(16)
    assert ((await peer.expect("BYE")).method, await rig.sessions[0].ended) == ("BYE", "session_expired")


@pytest.mark.parametrize(("allow", "method"), [("INVITE, UPDATE", "UPDATE"), ("INVITE", "INVITE")])
async def test_we_refresh_through_glare_until_the_peer_has_forgotten_the_call(rig, skip, allow, method):
    peer = await rig.peer()
    to = await peer.call(Allow=allow, Session_Expires="90")
    await skip(45)
    refresh = await peer.expect(method)
    glare = await peer.ask("INVITE", cseq=2, To=to, body=OFFER if method == "INVITE" else "x")
    assert glare.status == (491 if method == "INVITE" else 400)
    for status, wait in ((491, 4), (200, 45)):
        peer.send(reply(refresh, status, Session_Expires="90;refresher=uac"))
        peer.request("OPTIONS", Call_ID=f"after-{status}")
        while (await peer.next()).cseq.method != "OPTIONS":
            pass
        await skip(wait)
        refresh = await peer.expect(method)
    peer.send(reply(refresh, 481))
    assert await rig.sessions[0].ended == "session_expired"


async def test_ringing_is_repeated_until_its_prack(rig, skip):
    peer = await rig.peer(lambda invitation: invitation.ring())
    ringing = await peer.ask("INVITE", body=OFFER, Require="100rel")
    await skip(60)
    assert bytes(await peer.next()) == bytes(ringing)
    to, rseq = ringing.headers.get("To"), ringing.headers.get("RSeq")
    assert (await peer.ask("PRACK", cseq=2, To=to, RAck="0 1 INVITE")).status == 481
    assert (await peer.ask("PRACK", cseq=3, To=to, RAck=f"{rseq} 1 INVITE")).status == 200
    await skip(500)
    assert await peer.heard_nothing()


async def test_caller_meets_422_and_488_and_takes_the_answer_from_a_reliable_183(rig):
    peer = await rig.peer(srtp="optional")
    dialling = asyncio.create_task(peer.agent.dial(peer.uri, 4000))
    peer.send(reply(await peer.expect("INVITE"), 422, Min_SE=3600))
    second = await peer.expect("INVITE")
    peer.send(reply(second, 488))
    third = await peer.expect("INVITE")
    assert b"RTP/SAVP" in second.body and b"crypto" not in third.body and third.headers.get("x") == "3600"
    peer.send(reply(third, 183, body=OFFER, Require="100rel", RSeq=5))
    assert (await peer.next()).headers.get("RAck") == "5 3 INVITE"
    peer.send(reply(third, 200))
    (await dialling).hang_up([("Reason", "Q.850;cause=16")])
    ack, bye = await peer.next(), await peer.next()
    assert (ack.cseq, bye.cseq, bye.headers.get("Reason")) == ((3, "ACK"), (5, "BYE"), "Q.850;cause=16")


@pytest.mark.parametrize(
    ("status", "report", "reason"),
    [(202, "200 OK", None), (202, "486 Busy", "busy"), (202, "180 Ringing", "no_answer"), (603, "", "rejected")],
)
async def test_transfer(rig, skip, status, report, reason):
    peer = await rig.peer()
    to = await peer.call()
    transfer = asyncio.create_task(rig.sessions[0].refer("200", [("X-Handoff", "7")], timeout_s=20))
    refer = await peer.expect("REFER")
    assert (refer.headers.get("Refer-To"), refer.headers.get("X-Handoff")) == (f"<sip:200@{peer.address}>", "7")
    peer.send(reply(refer, status))
    notify = {"Event": "refer;id=1", "Content_Type": "message/sipfrag", "body": f"SIP/2.0 {report}"}
    assert (await peer.ask("NOTIFY", cseq=2, To=to, **notify)).status == 200
    await skip(20)
    (outcome,) = await asyncio.gather(transfer, return_exceptions=True)
    assert (outcome and outcome.reason) == reason and not rig.sessions[0].ended.done()


async def test_call_ends_during_a_transfer(rig):
    peer = await rig.peer()
    to = await peer.call()
    transfer = asyncio.create_task(rig.sessions[0].refer("200"))
    await peer.expect("REFER")
    peer.request("BYE", cseq=2, To=to)
    with pytest.raises(CallFailed) as caught:
        await transfer
    assert caught.value.reason == "ended"


@pytest.mark.parametrize("header", [("X-A", "1\r\nVia: x"), ("X-A\n", "1"), ("l", "0")])
async def test_forged_header_is_never_sent(rig, header):
    peer = await rig.peer()
    await peer.call()
    for attempt in (rig.sessions[0].refer("200", [header]), peer.agent.dial(peer.uri, 4000, headers=[header])):
        with pytest.raises(ValueError):
            await attempt
    with pytest.raises(ValueError):
        rig.sessions[0].hang_up([header])
    with pytest.raises(ParseError):
        await rig.sessions[0].refer("sip:a@b>\r\nX: y")
    assert await peer.heard_nothing()
