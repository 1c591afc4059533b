apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: production
  annotations:
    example.com/gateway-timeout-seconds: '45'
spec:
  replicas: 6
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
    spec:
      containers:
        - name: checkout
          image: registry.example.com/checkout:4.2.0
          env:
            - { name: REQUEST_TIMEOUT_SECONDS, value: '30' }
