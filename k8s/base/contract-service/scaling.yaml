apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: contract-service
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: contract-service }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: contract-service
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: contract-service }
