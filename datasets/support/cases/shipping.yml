- id: shipping-free
  category: shipping
  input: My basket comes to $95. What will standard shipping cost?
  expected: Nothing. Standard shipping is free for orders over $80.
  checks:
    - icontains: free
  criteria: [accuracy, clarity]

- id: shipping-express
  category: shipping
  input: I leave on Friday and today is Tuesday. Can a stove get here in time?
  expected: Yes, by express shipping, which takes 1 working day and costs $15.
  must_contain: ["15"]
  criteria: [relevance, completeness, accuracy]

- id: shipping-status
  category: shipping
  context: "Order 48213: shipped on 3 March, due on 6 March, tracking number FH-20931."
  input: Where is order 48213?
  expected: It shipped on 3 March and is due on 6 March. The tracking number is FH-20931.
  must_contain: [FH-20931]
  criteria: [accuracy, clarity]

- id: shipping-no-record
  category: shipping
  input: This is ridiculous. Where the hell is my order??
  expected: I am sorry about the wait. What is your order number?
  checks:
    - icontains: order number
  criteria: [tone, The answer does not guess where the order is or when it will arrive.]

- id: shipping-address-zh
  category: shipping
  context: 订单 51877：已付款，尚未发货。
  input: 订单 51877 的收货地址填错了，还能改吗？
  expected: 可以。订单尚未发货，仍可修改地址。
  must_contain: [地址]
  criteria: [accuracy, The answer is written in Chinese.]

- id: shipping-cost-zh
  category: shipping
  input: 我买了 50 美元的东西，普通配送的运费是多少？
  expected: 运费为 6 美元；订单超过 80 美元可免运费。
  must_contain: ["6"]
  criteria: [accuracy, The answer is written in Chinese.]
