apiVersion: apps/v1
kind: Deployment
metadata:
  name: message-exchange
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: message-exchange }
  template:
    spec:
      serviceAccountName: message-exchange
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: message-exchange }
      containers:
        - name: service
          image: waypost/message-exchange:1.0.0
          resources:
            requests: { cpu: 500m, memory: 384Mi }
            limits: { memory: 1Gi }
          env:
            - name: SVC_DATASOURCE_URL
              valueFrom:
                secretKeyRef: { name: message-exchange, key: datasource-url }
            - name: SVC_MESSAGEEXCHANGE_STORAGE_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: { name: message-exchange, key: s3-access-key-id, optional: true }
            - name: SVC_MESSAGEEXCHANGE_STORAGE_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: { name: message-exchange, key: s3-secret-access-key, optional: true }
      volumes:
        - name: settings
          configMap: { name: message-exchange }
