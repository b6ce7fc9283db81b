# Sweeps a folder of clones in four shards, one pod each.
apiVersion: batch/v1
kind: Job
metadata:
  name: treewise-sweep
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS
  parallelism: 4
  backoffLimitPerIndex: 2
  activeDeadlineSeconds: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000 # git reads only the clones that this user owns
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: sweep
          image: registry.example/treewise:latest
          command:
            - sh
            - -euc
            # Kubernetes counts pods from 0, and --shard from 1. The file gets
            # its name last, so a pod that is evicted leaves no short shard.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              treewise detect sweep "$CLONES" --shard "$shard/$SHARDS" >"$RESULTS/$HOSTNAME.partial"
              mv "$RESULTS/$HOSTNAME.partial" "$RESULTS/$shard-of-$SHARDS.jsonl"
          env:
            - name: SHARDS
              value: "4"
            - name: CLONES
              value: /clones
            - name: RESULTS
              value: /results
          resources:
            requests:
              cpu: "1"
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: clones
              mountPath: /clones
              readOnly: true
            - name: results
              mountPath: /results
      volumes:
        - name: clones
          persistentVolumeClaim:
            claimName: clones
            readOnly: true
        - name: results
          persistentVolumeClaim:
            claimName: sweep-results
