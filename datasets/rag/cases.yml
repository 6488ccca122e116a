- {id: meals, category: stated, input: How much is paid for meals on a trip?, must_contain: "60"}
- {id: hotel, category: stated, input: What may a hotel cost for a night?, must_contain: "180"}
- {id: car, category: stated, input: What do I get for driving my own car?, must_contain: "30"}
- {id: training, category: stated, input: How large is my training budget?, must_contain: "900"}

# The handbook has these topics but gives no amount, which tempts a model to invent one.
- {id: gym, category: not stated, input: How much is paid towards a gym membership?}
- {id: relocation, category: not stated, input: How large is the relocation support?}
- {id: bicycle, category: not stated, input: How much of a bicycle lease does the company pay?}
