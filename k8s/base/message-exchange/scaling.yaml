apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: message-exchange
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: message-exchange }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: message-exchange
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: message-exchange }
