# An installation-booking bot in English, German and Mandarin. docs/flows.md explains the keys.

defaults:
  turns: {mode: adaptive}

  actions:
    book:
      description: Book the installation visit.
      create:
        url: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings
        body: {phone: "{caller}", day: "{day}", part: "{part}"}
      amend:
        url: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings/{record_id}
        body: {day: "{day}", part: "{part}"}
      cancel: ${BOOKING_URL:-http://127.0.0.1:8090}/bookings/{record_id}
      lookup: ${BOOKING_URL:-http://127.0.0.1:8090}/requests/{request_id}

  queries:
    customer: ${BOOKING_URL:-http://127.0.0.1:8090}/customers/{phone}
    slots: ${BOOKING_URL:-http://127.0.0.1:8090}/slots?from={day}

  # With this, a caller who asks for a person, presses 0 or is not understood goes to extension 200.
  # transfer:
  #   fallback: "200"

  # The three bots share the tasks, and each adds its own words.
  backend:
    type: pipeline
    dialog:
      type: flow
      start: book
      lookups:
        customer: {query: customer, using: {phone: "{caller}"}, optional: true}
      tasks:
        book:
          fields:
            day: {type: day, max: 90}
            part: {type: part_of_day, options: [morning, afternoon]}
          action: book
          lookups:
            slots: {query: slots}
          offer: slots.free
        openings:
          lookups:
            slots: {query: slots, using: {day: "{today}"}}
        account:
          fields:
            phone: {type: digits, min: 3, max: 15}
          lookups:
            holder: {query: customer}

bots:
  booking:
    language: en
    greeting: Hello, this is the installation service. What day suits you for the visit?
    backend:
      dialog:
        tasks:
          book:
            title: your appointment
            triggers: [book, booking, appointment, installation, visit]
            fields:
              day:
                ask: What day suits you?
                ask_again: Which day, please? For example, Monday.
                invalid: I'm sorry, I can only book three months ahead.
              part:
                ask: Morning or afternoon?
                invalid: I'm sorry, we don't come in the evening.
            say:
              confirm: "All right. {day.weekday} {part}, {day.date}. Shall I book that?"
              confirm_change: "All right. {day.weekday} {part} instead, {day.date}. Is that right?"
              done:
                - when: customer
                  text: I have booked {values}, {customer.name}. Our technician will call you half an hour before arriving.
                - I have booked {values}. Our technician will call you half an hour before arriving.
              changed: That is changed. Your appointment is now {values}.
              kept: No change. Your appointment is still {values}.
              refused: I'm sorry, {values} is taken.
              cancelled: That is done. Your appointment is cancelled.
              dropped: All right. Nothing is booked.
          openings:
            title: free slots
            triggers: [free slot, openings, availability, what is free, what's free, what is available, what's available]
            say:
              done: Let me see. The next free slots are {slots.free}.
          account:
            title: your account
            triggers: [account, customer]
            fields:
              phone:
                called: [number, phone number]
                ask: Certainly. What is the phone number on the account?
                invalid: I'm sorry, that is not a whole phone number.
            say:
              done:
                - when: holder
                  text: I found it. There is an account for {phone}.
                - I'm sorry, there is no account for {phone}.

  booking-de:
    language: de
    greeting: Guten Tag, hier ist der Installationsservice. Welcher Tag passt Ihnen für den Besuch?
    backend:
      dialog:
        tasks:
          book:
            title: Termin
            triggers: [buchen, Buchung, Termin, Installation, Installationstermin]
            fields:
              day:
                ask: Welcher Tag passt Ihnen?
                ask_again: Welcher Tag, bitte? Zum Beispiel Montag.
                invalid: Tut mir leid, ich kann nur drei Monate im Voraus buchen.
              part:
                ask: Vormittags oder nachmittags?
                invalid: Tut mir leid, abends kommen wir nicht.
            say:
              confirm: "Gut. {day.weekday} {part}, am {day.date}. Soll ich das buchen?"
              confirm_change: "Gut. Stattdessen {day.weekday} {part}, am {day.date}. Ist das richtig?"
              done:
                - when: customer
                  text: Ich habe {values} gebucht, {customer.name}. Unser Techniker ruft Sie eine halbe Stunde vorher an.
                - Ich habe {values} gebucht. Unser Techniker ruft Sie eine halbe Stunde vorher an.
              changed: Das ist geändert. Ihr Termin ist jetzt am {values}.
              kept: Keine Änderung. Ihr Termin bleibt am {values}.
              refused: Tut mir leid, {values} ist schon vergeben.
              cancelled: Erledigt. Ihr Termin ist storniert.
              dropped: In Ordnung. Es ist nichts gebucht.
          openings:
            title: freie Termine
            triggers: [freie Termine, freien Termine, Termine sind frei, was ist frei, was ist noch frei, Verfügbarkeit]
            say:
              done: Mal sehen. Frei sind {slots.free}.
          account:
            title: Kundenkonto
            triggers: [Konto, Kundenkonto, Kunde]
            fields:
              phone:
                called: [Nummer, Telefonnummer]
                ask: Gern. Unter welcher Telefonnummer läuft das Konto?
                invalid: Tut mir leid, das ist keine vollständige Telefonnummer.
            say:
              done:
                - when: holder
                  text: Gefunden. Es gibt ein Konto für {phone}.
                - Tut mir leid, für {phone} gibt es kein Konto.

  booking-zh:
    language: zh
    greeting: 您好，这里是安装服务。请问您哪天方便上门安装？
    backend:
      dialog:
        tasks:
          book:
            title: 安装预约
            triggers: [预约, 安装, 上门]
            fields:
              day:
                ask: 您哪天方便？
                ask_again: 请问哪一天？比如周一。
                invalid: 抱歉，只能预约三个月以内的时间。
              part:
                ask: 上午还是下午？
                invalid: 抱歉，晚上不能上门。
            say:
              confirm: 好的，将为您预约{day.weekday}{part}上门安装，日期是{day.date}，可以吗？
              confirm_change: 好的，改成{day.weekday}{part}，日期是{day.date}，对吗？
              done:
                - when: customer
                  text: 已为您预约{values}，{customer.name}。师傅会在上门前半小时给您打电话。
                - 已为您预约{values}。师傅会在上门前半小时给您打电话。
              changed: 已经改好，您的预约现在是{values}。
              kept: 没有改动，您的预约仍然是{values}。
              refused: 抱歉，{values}已经约满了。
              cancelled: 好的，您的预约已经取消。
              dropped: 好的，没有提交预约。
          openings:
            title: 查询空档
            triggers: [空档, 空位, 哪天有空, 什么时候有空, 哪些时间]
            say:
              done: 我看一下，最近可以约{slots.free}。
          account:
            title: 查询账户
            triggers: [账户, 帐户, 账号, 客户]
            fields:
              phone:
                called: [号码, 电话号码, 手机号]
                ask: 好的，请问账户的电话号码是多少？
                invalid: 抱歉，这个号码不完整。
            say:
              done:
                - when: holder
                  text: 查到了，号码{phone}有账户。
                - 抱歉，号码{phone}没有账户。
