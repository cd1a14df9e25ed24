apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: web
spec:
  ports:
  - name: http
    port: 80
    targetPort: http
  selector:
    app: web
