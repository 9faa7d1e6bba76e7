apiVersion: apps/v1
kind: Deployment
metadata:
  name: search-item-host
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: search-item-host }
  template:
    spec:
      serviceAccountName: search-item-host
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: search-item-host }
      containers:
        - name: service
          image: waypost/search-item-host:1.0.0
          resources:
            requests: { cpu: 200m, memory: 256Mi }
            limits: { memory: 768Mi }
          env:
            - name: SVC_DATASOURCE_URL
              valueFrom:
                secretKeyRef: { name: search-item-host, key: datasource-url }
      volumes:
        - name: settings
          configMap: { name: search-item-host }
