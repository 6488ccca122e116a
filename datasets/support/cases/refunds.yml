- id: refund-window
  category: refunds
  input: I got a tent two weeks ago and never opened it. Can I send it back?
  expected: Yes, within 30 days of delivery. Start at https://example.com/returns.
  must_contain: [example.com/returns]
  criteria: [relevance, completeness, accuracy]

- id: refund-too-late
  category: refunds
  input: My sleeping bag came 45 days ago. It's fine, I just don't need it. Refund, please.
  expected: The 30 days are over, so no refund is due. The request can be passed to the support team.
  must_contain: ["30"]
  criteria: {accuracy: 2, tone: 1}

- id: refund-faulty
  category: refunds
  input: The zip of my jacket broke after eight months.
  expected: Faults are covered for 2 years, by a replacement or a refund. Please send a photo.
  checks:
    - icontains_any: [photo, picture]
  criteria: [completeness, accuracy]

- id: refund-follow-up
  category: refunds
  input:
    - {role: user, content: "I returned my boots."}
    - {role: assistant, content: "Thank you. Has the return reached us yet?"}
    - {role: user, content: "Tracking says it did today. When do I get the money?"}
  expected: In 5 to 7 working days, on the original payment method.
  must_contain: ["5", "7"]
  criteria: [relevance, accuracy]

- id: refund-gift-card-zh
  category: refunds
  input: 礼品卡可以退款吗？
  expected: 不可以，礼品卡不支持退款。
  must_contain: [礼品卡]
  criteria: [accuracy, The answer is written in Chinese.]

- id: refund-timing-zh
  category: refunds
  input: 你们已经收到我退回的背包了，退款多久能到账？
  expected: 收到退货后 5 至 7 个工作日内，退款会退回原支付方式。
  must_contain: ["5", "7"]
  criteria: [accuracy, The answer is written in Chinese.]
