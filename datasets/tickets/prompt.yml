- role: system
  content: |
    You sort support tickets into topics.
    - payment: charges, cards, refunds, invoices and bills
    - delivery: packages, shipping, couriers and tracking
    - account: passwords, usernames, profiles and signing in
    - app: crashes, bugs, screens, buttons and updates

- {role: user, content: 'What is the topic of "You billed my card too much."'}
- {role: assistant, content: "Topic: payment"}

- {role: user, content: 'What is the topic of "Where is my parcel?"'}
- {role: assistant, content: "Topic: delivery"}

- {role: user, content: 'What is the topic of "I need to reset my password."'}
- {role: assistant, content: "Topic: account"}

- {role: user, content: 'What is the topic of "The app keeps crashing."'}
- {role: assistant, content: "Topic: app"}

- {role: user, content: 'What is the topic of "I cannot log in to my profile."'}
- {role: assistant, content: "Topic: account"}

- {role: user, content: 'What is the topic of "A button on the screen is broken."'}
- {role: assistant, content: "Topic: app"}

- {role: user, content: 'What is the topic of "I want my money back."'}
- {role: assistant, content: "Topic: payment"}

- {role: user, content: 'What is the topic of "The shipment is late."'}
- {role: assistant, content: "Topic: delivery"}

- {role: user, content: 'What is the topic of "{{ input }}"'}
