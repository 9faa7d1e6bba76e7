# The partner API, and nothing else. The annotations are those of ingress-nginx; another needs its own.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: message-exchange
  annotations:
    # Just above 200 MB, so that the service, not the gateway, answers a body that is too large.
    nginx.ingress.kubernetes.io/proxy-body-size: 200m
    # A gateway that buffers would drop the start of a broken upload, which a resumable one needs.
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    # Longer than the longest waiting poll.
    nginx.ingress.kubernetes.io/proxy-read-timeout: '120'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '120'
    # A download's headers hold up to 8 KiB of metadata.
    nginx.ingress.kubernetes.io/proxy-buffer-size: 16k
spec:
  ingressClassName: partner-gateway
  tls:
    - hosts: [partners.example.org]
      secretName: message-exchange-tls
  rules:
    - host: partners.example.org
      http:
        paths:
          - path: /api/partner
            pathType: Prefix
            backend:
              service:
                name: message-exchange
                port: { name: http }
