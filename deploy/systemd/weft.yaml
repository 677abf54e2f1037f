data: /var/lib/weft
listen:
  http: 127.0.0.1:8470
  nats: 127.0.0.1:4222
  sql: 127.0.0.1:8123
