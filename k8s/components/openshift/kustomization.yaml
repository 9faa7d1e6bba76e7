# OpenShift gives each namespace a range of ids, and refuses a pod that asks for others. This leaves the ids to it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, labelSelector: app.kubernetes.io/part-of=waypost }
    patch: |
      - { op: remove, path: /spec/template/spec/securityContext/runAsUser }
      - { op: remove, path: /spec/template/spec/securityContext/runAsGroup }
      - { op: remove, path: /spec/template/spec/securityContext/fsGroup }
