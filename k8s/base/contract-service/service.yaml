apiVersion: v1
kind: Service
metadata:
  name: contract-service
spec:
  selector: { app.kubernetes.io/name: contract-service }
  ports:
    - { name: http, port: 80, targetPort: http }
