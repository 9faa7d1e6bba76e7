apiVersion: v1
kind: Service
metadata:
  name: message-exchange
spec:
  selector: { app.kubernetes.io/name: message-exchange }
  ports:
    - { name: http, port: 80, targetPort: http }
