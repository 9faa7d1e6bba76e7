apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - { name: SVC_KAFKA_TLS_ENABLED, value: 'true' }
            - { name: SVC_KAFKA_SASL_MECHANISM, value: scram-sha-512 }
            - name: SVC_KAFKA_SASL_USERNAME
              valueFrom:
                secretKeyRef: { name: kafka, key: username }
            - name: SVC_KAFKA_SASL_PASSWORD
              valueFrom:
                secretKeyRef: { name: kafka, key: password }
