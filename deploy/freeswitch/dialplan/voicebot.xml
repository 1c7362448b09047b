<!-- People are the users 1000 to 1019 of the stock configuration, and 1000 is the fallback. -->
<include>
  <context name="voicebot">
    <extension name="bot">
      <condition field="destination_number" expression="^([\w+-]+)$">
        <action application="set" data="voicebot_number=$1"/>
        <!-- The Call-ID of the gateway's leg names the handoff, so it is chosen here. -->
        <action application="set" data="voicebot_handoff=${create_uuid()}"/>
        <action application="set" data="force_transfer_context=voicebot-transfer"/>
        <action application="set" data="hangup_after_bridge=true"/>
        <action application="set" data="continue_on_fail=true"/>
        <!-- Tells the gateway of a hold. Otherwise the bot would listen to the music. -->
        <action application="set" data="hold_music=indicate_hold"/>
        <!-- Of an answered caller only their own codec would be offered, which may be Opus. -->
        <action application="bridge"
                data="{sip_invite_call_id=${voicebot_handoff},originate_timeout=5,absolute_codec_string=^^:G722:PCMU:PCMA}sofia/gateway/voicebot/$1"/>
        <!-- The gateway is full or dead. -->
        <action application="log" data="WARNING The voicebot gateway did not take the call: ${originate_disposition}"/>
        <action application="unset" data="force_transfer_context"/>
        <action application="transfer" data="1000 XML default"/>
      </condition>
    </extension>
  </context>

  <!-- Where a bot may transfer to. The person's phone gets the id for GET /handoffs/ID in a header. -->
  <context name="voicebot-transfer">
    <extension name="person">
      <condition field="destination_number" expression="^(10[01]\d)$">
        <action application="unset" data="force_transfer_context"/>
        <action application="set" data="ringback=${us-ring}"/>
        <action application="set" data="transfer_ringback=${us-ring}"/>
        <action application="set" data="hangup_after_bridge=true"/>
        <action application="set" data="continue_on_fail=true"/>
        <action application="bridge"
                data="{sip_h_X-Gateway-Handoff=${voicebot_handoff},originate_timeout=30}user/$1@$${domain}"/>
        <action application="transfer" data="unanswered XML voicebot-transfer"/>
      </condition>
    </extension>
    <!-- The gateway's leg is gone, so the bot is called anew. Only once, as a broken bot transfers every call. -->
    <extension name="back-to-the-bot">
      <condition field="${voicebot_returned}:${voicebot_number}" expression="^:(.+)$">
        <action application="unset" data="force_transfer_context"/>
        <action application="set" data="voicebot_returned=true"/>
        <action application="transfer" data="$1 XML voicebot"/>
        <anti-action application="hangup" data="USER_BUSY"/>
      </condition>
    </extension>
  </context>

  <!-- What the gateway may dial. -->
  <context name="from-voicebot">
    <extension name="person">
      <condition field="destination_number" expression="^(10[01]\d)$">
        <action application="export" data="voicebot_handoff=${sip_call_id}"/>
        <action application="export" data="nolocal:force_transfer_context=voicebot-transfer"/>
        <action application="export" data="nolocal:hold_music=indicate_hold"/>
        <action application="bridge" data="user/$1@$${domain}"/>
      </condition>
    </extension>
  </context>
</include>
