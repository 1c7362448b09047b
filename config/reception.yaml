# A dental practice's receptionist, in English and German. docs/reception.md shows how to try it.

data_dir: ${RECEPTION_DATA:-data}

x-when: &when
  day: {type: day, max: 180, weekdays: [monday, tuesday, wednesday, thursday, friday]}
  time: {type: time, earliest: "08:00", latest: "17:30"}

defaults:
  turns: {mode: adaptive}
  hours:
    weekly: {monday-saturday: 08:00-17:30}
  # 200 is the desk, 201 the emergency line, and 202 the dentist on call.
  transfer: {fallback: "200", allow: [2XX]}

  queries:
    by_phone: ${PRACTICE_URL:-http://127.0.0.1:8091}/patients?phone={phone}
    by_name: ${PRACTICE_URL:-http://127.0.0.1:8091}/patients?surname={surname}&dob={dob}
    slots: ${PRACTICE_URL:-http://127.0.0.1:8091}/slots?day={day}

  actions:
    book:
      create:
        url: ${PRACTICE_URL:-http://127.0.0.1:8091}/appointments
        body: {patient: "{patient_id}", day: "{day}", time: "{time}", treatment: "{treatment}"}
      amend:
        url: &appointment ${PRACTICE_URL:-http://127.0.0.1:8091}/appointments/{record_id}
        body: {day: "{day}", time: "{time}", treatment: "{treatment}"}
      cancel: *appointment
    appointment: # one that an earlier call made
      amend: {url: *appointment, body: {day: "{day}", time: "{time}"}}
      cancel: *appointment
    callback:
      create:
        url: ${PRACTICE_URL:-http://127.0.0.1:8091}/callbacks
        body: &contact {number: "{number}", surname: "{surname}", email: "{email}"}
      amend:
        url: &callback ${PRACTICE_URL:-http://127.0.0.1:8091}/callbacks/{record_id}
        body: *contact
      cancel: *callback

  # The two bots share the tasks, and each adds its own words.
  backend:
    type: pipeline
    dialog:
      type: flow
      # With this, a language model reads the turns that the rules are not sure of.
      # understand: {type: llm, base_url: "http://127.0.0.1:8081/v1", model: local}
      lookups:
        patient: {query: by_phone, using: {phone: "{caller}"}, optional: true}
      tasks:
        identify:
          unless: patient
          fields:
            surname: {type: name, part: surname}
            dob: {type: date}
          lookups:
            patient: {query: by_name}
        book:
          needs: identify
          fields:
            treatment: {type: choice}
            <<: *when
          lookups: &slots
            slots: {query: slots}
          offer: slots.free
          action: book
          using: {patient_id: "{patient.id}"}
          repeatable: true
        move:
          needs: identify
          amends: patient.appointments
          fields: *when
          lookups: *slots
          offer: slots.free
          action: appointment
        cancel:
          needs: identify
          cancels: patient.appointments
          action: appointment
        next_appointment:
          needs: identify
        callback:
          fields:
            number: {type: phone}
            surname: {type: name, part: surname}
            email: {type: email, optional: true}
          action: callback
        emergency:
          urgent: true
          branches: {when: hours.closed, go_to: on_call}
          transfer: "201"
        on_call:
          transfer: "202"

bots:
  reception:
    numbers: ["100"]
    timezone: Europe/London
    greeting: Hello, Riverside Dental. How can I help?
    backend:
      dialog:
        person_phrases: [receptionist, reception, the desk, front desk, speak to the dentist,
          talk to the dentist, speak to Dr]
        say:
          menu: I can book, move or cancel an appointment, or have someone ring you back. What would you like?
          off_topic: I'm sorry, I can't help with that. You can ask for the front desk, or tell me if it is urgent.
          no_record: I can't find an appointment for you.
        tasks:
          identify:
            title: your details
            fields:
              surname: {ask: "What is your surname?", ask_again: "Please spell your surname.", called: [name, surname]}
              dob: {ask: "And your date of birth?", called: [date of birth, birthday]}
            branches: {when: not patient, say: I can't find you., ask_again: [surname, dob]}
          book:
            title: a new appointment
            triggers: [book, appointment, schedule, arrange, visit, consultation, come in, pop in, fit me in,
              squeeze me in, get in, see the dentist, see a dentist, see someone, see Dr, be seen, looked at, check-up,
              exam, examination, hygienist, clean, scale and polish, teeth polished, filling, reserve, slot,
              come and see you]
            fields:
              treatment:
                ask: Is it for a check-up, the hygienist, or a filling?
                called: treatment
                options:
                  checkup: [check-up, check, checked, exam, examination]
                  hygiene: [hygienist, cleaning, clean, cleaned, scale and polish, polish, polished]
                  filling: [filling, filled, cavity]
              day: &day {ask: "Which day would suit you?", invalid: We see patients from Monday to Friday.}
              time: &time {ask: "And what time?", invalid: We see patients from eight to half past five.}
            say:
              done: "I have booked {values}, {patient.name}."
          move:
            title: moving an appointment
            triggers: [move, reschedule, rearrange, rebook, postpone, shift, push back, put back, put off,
              bring forward, change my appointment]
            fields: {day: *day, time: *time}
            say:
              intro: "You are booked for {record.day} at {record.time}."
              confirm_change: "Shall I move it to {values}?"
              changed: "It is moved to {values}."
              kept: &stays "Your appointment stays on {values}."
          cancel:
            title: cancelling an appointment
            triggers: [cancel, call off, can't make, can't come, can't attend]
            say:
              confirm_cancel: "Shall I cancel your appointment on {record.day} at {record.time}?"
              cancelled: Your appointment is cancelled.
              kept: *stays
          next_appointment:
            title: your next appointment
            triggers: [when is my, when's my, when am I, when I'm, do I have an appointment, have I got an appointment,
              anything booked, am I booked, am I due, am I coming, check my appointment, confirm my appointment,
              remind me, coming up, have I got booked]
            say:
              done:
                - "You are booked for {patient.appointments.0.day} at {patient.appointments.0.time}."
                - I can't find an appointment for you.
          callback:
            title: a call back
            triggers: [call back, ring back, phone back, call me, ring me, phone me, contact me, give me a call,
              give me a ring, return call, get back to me, leave a message, take a message, leave my number,
              a call from]
            fields:
              number: {ask: "Which number shall we ring?", called: [number, phone number]}
              surname: {ask: Please spell your surname., called: [name, surname]}
              email: {ask: "And your e-mail address?", called: [email, e-mail, address]}
            say: {done: We will ring you back.}
          hours:
            title: opening hours
            triggers: [opening hours, opening times, hours, open, close, shut, work weekends]
            not_triggers: [close to, close by]
            say: {done: "We are open Monday to Friday, from 8 to 5:30. On Saturdays the desk takes calls."}
          price:
            title: prices
            triggers: [price, cost, how much, charge, fee, rates, pay for, expensive]
            say: {done: "A check-up is £45, the hygienist £62.50, and fillings start at £120."}
          emergency:
            title: an emergency
            triggers: [emergency, urgent, serious, pain, painkiller, agony, agonising, agonizing, hurt, ache, toothache,
              earache, sore, tender, throbbing, killing me, unbearable, excruciating, bleed, blood, swell, inflamed,
              puffed up, blown up, abscess, infection, infected, pus, fever, temperature, knocked, broken,
              break a tooth, cracked, snapped, chipped, smashed, shattered, come out, come off, come away, fall out,
              fall off, lost a tooth, lost a filling, lost a crown, loose, accident, injured, injury, hit in the mouth,
              hit in the face, can't breathe, short of breath, can't swallow, can't open my mouth, can't eat, choking,
              discharge, oozing, lump, hanging out, wobbly, fell over, had a fall, giving me hell, throat is closing,
              faint, dizzy, up all night, can't sleep, haven't slept, to the face, punched, ambulance, split, bitten,
              trauma, stabbing, discomfort, I'm desperate, can't stand it, can't bear it, fracture, crumble, cut open,
              stitches, dry socket, numb, allergic reaction, can't close my mouth, my face, my jaw, my cheek, my lip,
              my tongue, my throat, my neck, my eye]
            # No list has every symptom, so any remark on these that the rules cannot read goes to a person.
            fallback_triggers: [tooth, molar, gum, mouth, jaw, cheek, lip, nerve, my crown, my brace, my implant,
              my veneer, my denture]
            not_triggers: [be a pain, break down, by accident, knock off, hay fever, sore throat, chest infection,
              come off work, seriously, smashing, family emergency, work emergency, emergency at work, break my leg,
              break my arm, teeth whitening, teeth whitened, teeth straightened, mouth guard]
          on_call:
            title: the dentist on call
            say: {done: "We are closed, so I will ring the dentist on call."}

  empfang:
    language: de
    timezone: Europe/Berlin
    greeting: Guten Tag, Zahnarztpraxis am Fluss. Wie kann ich helfen?
    backend:
      dialog:
        person_phrases: [Empfang, Rezeption, Anmeldung]
        say:
          menu: Ich kann einen Termin buchen, verschieben oder absagen, oder einen Rückruf notieren. Was möchten Sie?
          off_topic: Dabei kann ich leider nicht helfen. Verlangen Sie den Empfang, oder sagen Sie, ob es dringend ist.
          no_record: Ich finde keinen Termin für Sie.
        tasks:
          identify:
            title: Ihre Angaben
            fields:
              surname: {ask: "Wie ist Ihr Nachname?", called: [Name, Nachname]}
              dob: {ask: "Und Ihr Geburtsdatum?", called: [Geburtsdatum, Geburtstag]}
            branches: {when: not patient, say: Ich kann Sie nicht finden., ask_again: [surname, dob]}
          book:
            title: neuer Termin
            triggers: [Termin, buchen, vereinbaren, vorbeikommen, Kontrolle, kontrollieren, nachschauen, Untersuchung,
              Vorsorge, Reinigung, Prophylaxe, Füllung]
            fields:
              treatment:
                ask: Kontrolle oder Zahnreinigung?
                called: Behandlung
                options:
                  checkup: [Kontrolle, kontrollieren, nachschauen, Untersuchung, Vorsorge]
                  hygiene: [Zahnreinigung, Reinigung, reinigen, Prophylaxe]
                  filling: [Füllung, Plombe]
              day: &tag {invalid: Termine gibt es von Montag bis Freitag.}
              time: &uhrzeit {invalid: Termine gibt es von acht bis halb sechs.}
            say:
              done: "Ich habe {values} gebucht, {patient.name}."
          move:
            title: Termin verschieben
            triggers: [verschieben, verschoben, verlegen, umbuchen, vorziehen, Termin ändern, Ersatztermin]
            fields: {day: *tag, time: *uhrzeit}
            say:
              intro: "Ihr Termin ist am {record.day} um {record.time}."
              confirm_change: "Soll ich ihn auf {values} verschieben?"
              changed: "Der Termin ist auf {values} verschoben."
              kept: &bleibt "Ihr Termin bleibt am {values}."
          cancel:
            title: Termin absagen
            triggers: [absagen, stornieren, nicht kommen, nicht wahrnehmen, nicht einhalten, nicht schaffen]
            say:
              confirm_cancel: "Soll ich Ihren Termin am {record.day} um {record.time} absagen?"
              cancelled: Der Termin ist abgesagt.
              kept: *bleibt
          next_appointment:
            title: Ihr nächster Termin
            triggers: [wann ist mein, wann habe ich, wann war mein, habe ich einen Termin bei]
            say:
              done:
                - "Ihr Termin ist am {patient.appointments.0.day} um {patient.appointments.0.time}."
                - Ich finde keinen Termin für Sie.
          callback:
            title: Rückruf
            triggers: [Rückruf, zurückrufen, mich anrufen, bei mir melden, Nachricht hinterlassen]
            fields:
              number: {ask: "Unter welcher Nummer?", called: [Nummer, Telefonnummer]}
              surname: {ask: Bitte buchstabieren Sie Ihren Nachnamen., called: [Name, Nachname]}
              email: {ask: "Und Ihre E-Mail-Adresse?", called: [E-Mail, Adresse]}
            say: {done: Wir rufen Sie zurück.}
          hours:
            title: Öffnungszeiten
            triggers: [Öffnungszeiten, Sprechzeiten, Sprechstunde, geöffnet, öffnen, offen, schließen, geschlossen,
              aufhaben, aufmachen, machen Sie zu]
            say: {done: "Wir haben Montag bis Freitag von 8 bis 17:30 Uhr geöffnet. Samstags ist der Empfang besetzt."}
          price:
            title: Preise
            triggers: [Preis, kosten, teuer, Gebühr, bezahlen]
            say: {done: "Die Kontrolle kostet 45 €, die Zahnreinigung 62,50 € und eine Füllung ab 120 €."}
          emergency:
            title: Notfall
            triggers: [Notfall, Notdienst, dringend, akut, Schmerzen, weh, Zahnweh, wehtun, pochen, unerträglich, Blut,
              bluten, geschwollen, Schwellung, dicke Backe, dicke Wange, Backe ist dick, Abszess, Eiter, eitern,
              entzündet, Entzündung, Fieber, gebrochen, ausgeschlagen, herausgefallen, rausgefallen, abgefallen,
              Zahn verloren, Füllung verloren, Krone verloren, wackeln, Unfall, gestürzt, verletzt, Atemnot, keine Luft,
              kaum Luft, nicht atmen, kaum atmen, nicht schlucken, kaum schlucken, schlecht Luft, ganz dick, ist dick,
              hingefallen, locker, schwindelig, Zähne gefallen, Mund gefallen, Gesicht gefallen, nicht schlafen,
              Notarzt, Krankenwagen, abgesplittert, gesplittert, Riss, schwillt, höllisch, nicht aushalten,
              halte es nicht aus, kein Auge zu, ist taub, allergische Reaktion, meine Backe, meine Wange, mein Gesicht,
              mein Kiefer, meine Lippe, meine Zunge, mein Hals]
            fallback_triggers: [Zahn, Zähne, Zahnfleisch, Mund, Backe, Wange, Kiefer, Lippe, Nerv, Naht, Wunde,
              meine Krone, meine Brücke, meine Spange, mein Implantat]
            not_triggers: [Zähne bleichen, Zähne aufhellen, familiärer Notfall, Notfall in der Familie]
          on_call:
            title: Notdienst
            say: {done: "Die Praxis ist geschlossen. Ich rufe den Notdienst an."}
