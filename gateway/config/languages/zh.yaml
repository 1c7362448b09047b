# Mandarin. Model-written, and not checked by a native speaker. en.yaml explains the keys.
version: 1

acknowledgements: [嗯, 恩, 嗯哼, 哦, 噢, 喔, 啊, 呃, 对, 對, 对的, 對的, 好, 好的, 好啊, 好吧, 是,
  是的, 是啊, 行, 明白, 明白了, 知道了, 了解, 可以, 没错, 沒錯, 谢谢, 謝謝]
interruptions: [不, 等等, 等一下, 停, 别, 別, 错了, 錯了, 取消]
yes_words: [是, 是的, 对, 對, 对的, 對的, 好, 好的, 可以, 行, 没错, 沒錯, 确认, 確認]
no_words: [不, 不是, 不对, 不對, 不行, 不用, 不要, 错了, 錯了]

say:
  apology: 抱歉，系统出现故障，请稍后再拨。
  hand_over: 抱歉，系统出现故障，正在为您转接人工。
  takeover: 抱歉，刚才系统出了点问题，我们重新开始吧。
  not_understood: 抱歉，我没有听清，请再说一遍。
  you_said: 您说的是：{text}
  you_pressed: 您按的是：{keys}
  star: 星号
  still_there: 请问您还在吗？
  one_moment: 请稍等。
  goodbye: 再见。
  give_up: 抱歉，暂时无法为您服务，请稍后再拨。再见。
  no_answer: 抱歉，这个我答不上来，您能换个说法吗？
  done: 已经办好了。
  cancelled: 已经取消了。
  failed: 抱歉，没有办理成功。
  unknown: 目前无法确认是否办理成功，我们会安排专人核实。
  transferring: 请稍等，正在为您转接。
  transfer_failed: 抱歉，暂时无法接通。还有什么可以帮您？
  read_back: "跟您确认一下：{values}。"
  is_that_correct: 这样对吗？
  say_yes_or_no: 请回答是或者不是。
  offer_call: 接听请按一，拒绝请按二。
  briefing_caller: 来电号码是{caller}。
  briefing_task: 来电事由是{task}。
  briefing_request: 来电者要求人工服务。
  briefing_not_understood: 语音助手没有听懂来电者的话。
  briefing_backend_failure: 语音助手出现故障。

flow:
  how_can_i_help: 请问需要什么帮助？
  menu: 您可以选择，{options}。请问需要哪一项？
  anything_else: 还有别的需要吗？
  goodbye: 感谢来电，再见。
  give_up: 很抱歉，暂时无法继续为您办理。请稍后再拨，再见。
  not_understood: 抱歉，我没有听清。
  off_topic: 抱歉，这个我帮不上忙。
  still_there: 您还在吗？
  one_moment: 请稍等。
  take_your_time: 好的，您请说。
  nothing_to_cancel: 抱歉，我只能取消本次通话中办理的内容。
  no_transfer: 抱歉，我无法为您转接人工。
  closed: 抱歉，现在是非营业时间。我们{hours.opens.day}{hours.opens.time}开始营业。
  transferring: 请稍等，正在为您转接。
  transfer_failed: 抱歉，暂时无法接通。
  resume: 我们继续{task}。
  confirm: 好的，{values}，对吗？
  confirm_change: 好的，改成{values}，对吗？
  confirm_cancel: 确认一下，要取消{values}吗？
  what_to_change: 好的，您想改什么？
  which: 请问，是{options}？
  invalid: 抱歉，这个不可以。
  past_day: 抱歉，这一天已经过去了。
  no_such_day: 抱歉，没有这个日期。
  done: 已经办好，{values}。
  changed: 已经改好，现在是{values}。
  kept: 没有改动，仍然是{values}。
  cancelled: 已经取消了。
  dropped: 好的，没有提交任何内容。
  refused: 抱歉，{values}无法办理。
  offer: 可以安排{values}，您看行吗？
  nothing_free: 抱歉，那个时间没有空位。
  no_record: 抱歉，没有查到您的记录。
  which_record: 请问，您是指{options}？
  failed: 抱歉，这次没有办理成功。
  try_again: 要再试一次吗？
  cancel_failed: 抱歉，没能取消。
  unknown: 抱歉，我无法确认是否办理成功，已经转给同事核实。
  pending: 抱歉，系统还在处理，暂时无法确认。
  lookup_failed: 抱歉，现在无法查询。
  nothing_found: 抱歉，没有查到。
  choice: 请问，是{options}？
  day: 您哪天方便？
  part_of_day: 请问，{options}？
  time: 请问几点？
  number: 请问是多少？
  digits: 请问号码是多少？
  yes_no: 是还是不是？
  text: 您请说。
  date: 请问您的出生日期？
  name: 请问您叫什么名字？
  email: 请问您的邮箱是什么？
  phone: 请问您的电话号码是多少？
  rest_of_date: 请说完整的年月日。
  rest_of_email: 请继续说邮箱地址。
  rest_of_phone: 请继续说号码。

words:
  morning: 上午
  afternoon: 下午
  evening: 晚上
  yes: 是
  no: 否
  or: 还是
  and: 和
  comma: ，
  space: ""
  at: 艾特
  dot: 点
  dash: 横杠
  underscore: 下划线
  plus: 加号
  apostrophe: 撇号
  percent: 百分号
