apiVersion: v1
kind: Service
metadata:
  name: search-item-host
spec:
  selector: { app.kubernetes.io/name: search-item-host }
  ports:
    - { name: http, port: 80, targetPort: http }
