apiVersion: apps/v1
kind: Deployment
metadata:
  name: contract-service
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: contract-service }
  template:
    spec:
      serviceAccountName: contract-service
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: contract-service }
      containers:
        - name: service
          image: waypost/contract-service:1.0.0
          resources:
            requests: { cpu: 200m, memory: 256Mi }
            limits: { memory: 1Gi }
          env:
            - name: SVC_DATASOURCE_URL
              valueFrom:
                secretKeyRef: { name: contract-service, key: datasource-url }
            - name: SVC_MESSAGECONTRACT_USERS_READ_USERS
              valueFrom:
                secretKeyRef: { name: contract-service, key: read-users }
            - name: SVC_MESSAGECONTRACT_USERS_UPLOAD_CONTRACT_USERS
              valueFrom:
                secretKeyRef: { name: contract-service, key: upload-contract-users }
            - name: SVC_MESSAGECONTRACT_USERS_WRITE_USERS
              valueFrom:
                secretKeyRef: { name: contract-service, key: write-users, optional: true }
            - name: SVC_MESSAGECONTRACT_REGISTRY_CREDENTIALS
              valueFrom:
                secretKeyRef: { name: contract-service, key: registry-credentials, optional: true }
          volumeMounts:
            - { name: mirrors, mountPath: /data }
      volumes:
        - name: settings
          configMap: { name: contract-service }
        # Each replica has mirrors of its own, and makes them again when they are gone.
        - name: mirrors
          emptyDir: { sizeLimit: 2Gi }
