package dual

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"sparklift/internal/process"
	"sparklift/internal/testenv"
)

const apiToken = "dummy-token"

// kubernetes is a real API server with its garbage collector, and a node that runs each pod as a process of this machine.
type kubernetes struct {
	url, caFile, dir string
	client           *http.Client
}

func startKubernetes(t *testing.T) *kubernetes {
	bin, dir := filepath.Join(testenv.Tool(t, "kubernetes"), "bin"), t.TempDir()
	etcdPort, port := testenv.FreePort(t), testenv.FreePort(t)
	etcd, peer := fmt.Sprint("http://127.0.0.1:", etcdPort), fmt.Sprint("http://127.0.0.1:", testenv.FreePort(t))
	serve(t, exec.Command(bin+"/etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peer,
		"--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer), etcdPort)
	check(os.WriteFile(dir+"/tokens", []byte(apiToken+",tester,1,system:masters\n"), 0o600))
	check(os.WriteFile(dir+"/token", []byte(apiToken), 0o600))
	testenv.Succeed(t, exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
		"-keyout", dir+"/key", "-out", dir+"/certificate",
		"-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"))
	// conda-forge's etcd is too old for the watch cache and for WatchList. With them, spark-submit never hears that its driver has ended.
	serve(t, exec.Command(bin+"/kube-apiserver", "--watch-cache=false", "--feature-gates", "WatchList=false",
		"--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
		"--secure-port", fmt.Sprint(port), "--endpoint-reconciler-type", "none", "--disable-admission-plugins", "ServiceAccount",
		"--tls-cert-file", dir+"/certificate", "--tls-private-key-file", dir+"/key", "--token-auth-file", dir+"/tokens",
		"--service-account-key-file", dir+"/key", "--service-account-signing-key-file", dir+"/key", "--service-account-issuer", "test",
		"--service-cluster-ip-range", "10.0.0.0/24", "--kubelet-preferred-address-types", "InternalIP"), port)

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(must(os.ReadFile(dir + "/certificate")))
	k := &kubernetes{url: fmt.Sprint("https://127.0.0.1:", port), caFile: dir + "/certificate", dir: dir}
	k.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	await(t, "^ok$", func() string { return string(k.call("GET", "/readyz", "")) })
	k.call("POST", "/api/v1/namespaces", `{"metadata": {"name": "candidates"}}`)
	for name, value := range k.clientVariables() {
		t.Setenv(name, value)
	}
	k.collectGarbage(t, bin)
	k.startNode(t)
	return k
}

// collectGarbage finishes deletions as a cluster does. Spark 2's client leaves a finalizer on each Secret that it deletes.
func (k *kubernetes) collectGarbage(t *testing.T, bin string) {
	config, port := filepath.Join(k.dir, "kubeconfig"), testenv.FreePort(t)
	check(os.WriteFile(config, fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}], "users": [{"name": "test", "user": {"token": %q}}],
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}]}`, apiToken, k.url, k.caFile), 0o600))
	serve(t, exec.Command(bin+"/kube-controller-manager", "--kubeconfig", config, "--controllers", "garbagecollector", "--leader-elect=false",
		"--bind-address", "127.0.0.1", "--secure-port", fmt.Sprint(port)), port)
}

// clientVariables keep Spark's client from looking for any other cluster.
func (k *kubernetes) clientVariables() map[string]string {
	return map[string]string{
		"KUBERNETES_MASTER": k.url, "KUBERNETES_AUTH_TRYKUBECONFIG": "false", "KUBERNETES_AUTH_TRYSERVICEACCOUNT": "false",
		"KUBERNETES_TRYNAMESPACEPATH": "false", "HTTP2_DISABLE": "true", "NO_PROXY": "127.0.0.1",
	}
}

// options are those of a job on this cluster. The image is a release line.
func (k *kubernetes) options(line string) []string {
	options := confs("spark.master=k8s://"+k.url, "spark.kubernetes.driver.master="+k.url, "spark.kubernetes.container.image="+line,
		"spark.kubernetes.file.upload.path=hdfs:///uploads")
	for _, prefix := range []string{"authenticate", "authenticate.submission", "authenticate.driver.mounted"} {
		key := "spark.kubernetes." + prefix
		options = append(options, confs(key+".caCertFile="+k.caFile, key+".oauthTokenFile="+k.dir+"/token")...)
	}
	return options
}

func (k *kubernetes) call(method, path, body string) []byte {
	request := must(http.NewRequest(method, k.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+apiToken)
	request.Header.Set("Content-Type", cmp.Or(map[string]string{"PATCH": "application/merge-patch+json"}[method], "application/json"))
	response := must(k.client.Do(request))
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

// leftovers names the pods, the Secrets and Spark's ConfigMaps.
func (k *kubernetes) leftovers() (names string) {
	for _, kind := range []string{"pods", "secrets", "configmaps?labelSelector=spark-app-selector"} {
		var list struct{ Items []pod }
		check(json.Unmarshal(k.call("GET", "/api/v1/"+kind, ""), &list))
		for _, item := range list.Items {
			names += item.Metadata.Namespace + "/" + item.Metadata.Name + " "
		}
	}
	return names
}

type pod struct {
	Metadata struct{ Name, Namespace, UID, DeletionTimestamp string }
	Spec     struct {
		Containers []struct {
			Name, Image string
			Args        []string
			Env         []struct {
				Name, Value string
				ValueFrom   *struct{ FieldRef struct{ FieldPath string } }
			}
			VolumeMounts []struct{ Name, MountPath string }
		}
		Volumes []struct {
			Name      string
			Secret    *struct{ SecretName string }
			ConfigMap *struct{ Name string }
		}
	}
}

func (p pod) path(kind, name string) string {
	return "/api/v1/namespaces/" + p.Metadata.Namespace + "/" + kind + "/" + name
}

// startNode takes every pod, and serves their logs as a kubelet does.
func (k *kubernetes) startNode(t *testing.T) {
	logs := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(k.dir, filepath.Base(filepath.Dir(r.URL.Path))+".log"))
	}))
	k.call("POST", "/api/v1/nodes", fmt.Sprintf(`{"metadata": {"name": "node"},
		"status": {"daemonEndpoints": {"kubeletEndpoint": {"Port": %d}},
		"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}}`, logs.Listener.Addr().(*net.TCPAddr).Port))
	var running sync.WaitGroup
	t.Cleanup(func() {
		running.Wait()
		logs.Close()
	})
	running.Go(func() {
		deletions := map[string]context.CancelFunc{}
		for ; t.Context().Err() == nil; time.Sleep(time.Second) {
			var list struct{ Items []pod }
			check(json.Unmarshal(k.call("GET", "/api/v1/pods", ""), &list))
			present := map[string]bool{}
			for _, p := range list.Items {
				present[p.Metadata.UID] = p.Metadata.DeletionTimestamp == ""
				if deletions[p.Metadata.UID] == nil {
					ctx, deleted := context.WithCancel(t.Context())
					deletions[p.Metadata.UID] = deleted
					running.Go(func() { k.runPod(ctx, t, p) })
				}
			}
			for uid, deleted := range deletions {
				if !present[uid] {
					deleted()
				}
			}
		}
	})
}

func (k *kubernetes) runPod(ctx context.Context, t *testing.T, p pod) {
	own, container, root := p.path("pods", p.Metadata.Name), p.Spec.Containers[0], filepath.Join(k.dir, p.Metadata.UID)
	k.call("POST", own+"/binding", fmt.Sprintf(`{"metadata": {"name": %q}, "target": {"name": "node"}}`, p.Metadata.Name))
	defer k.call("DELETE", own+"?gracePeriodSeconds=0", "")
	report := func(phase, state string) {
		k.call("PATCH", own+"/status", fmt.Sprintf(`{"status": {"phase": %q, "podIP": "127.0.0.1", "containerStatuses":
			[{"name": %q, "image": "spark", "imageID": "", "ready": true, "restartCount": 0, "state": %s}]}}`, phase, container.Name, state))
	}
	localize := localizer(p, root)
	for !k.mountVolumes(p, root, localize) {
		if time.Sleep(time.Second); ctx.Err() != nil {
			return
		}
	}
	spark := testenv.SparkOf(t, container.Image)
	cmd := exec.CommandContext(ctx, "bash", fixture("cluster/entrypoint.sh"))
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, localize(arg))
	}
	cmd.Env = []string{"PATH=/usr/bin:/bin", "SPARK_HOME=" + spark.Home, "JAVA_HOME=" + spark.JavaHome, "PYSPARK_PYTHON=" + spark.Python,
		"SPARK_LOCAL_IP=127.0.0.1", "HADOOP_CONF_DIR=" + os.Getenv("HADOOP_CONF_DIR")}
	for name, value := range k.clientVariables() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	fields := map[string]string{"status.podIP": "127.0.0.1", "metadata.name": p.Metadata.Name}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			variable.Value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+localize(variable.Value))
	}
	log := must(os.Create(filepath.Join(k.dir, p.Metadata.Name+".log")))
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = root+"/work-dir", log, log
	check(os.MkdirAll(cmd.Dir, 0o700))
	group := must(process.NewGroup())
	group.Adopt(cmd)
	report("Running", `{"running": {}}`)
	phase := "Succeeded"
	if cmd.Run() != nil {
		phase = "Failed"
	}
	group.Kill()
	report(phase, fmt.Sprintf(`{"terminated": {"exitCode": %d}}`, cmd.ProcessState.ExitCode()&0xff))
	<-ctx.Done()
}

// localizer turns the pod's mount points into folders beneath its root, and the names of services into this machine's.
func localizer(p pod, root string) func(string) string {
	// Spark 2's driver would ask kubernetes.default.svc, unless it is told that it was not submitted to the cluster.
	pairs := []string{}
	if p.Spec.Containers[0].Image == "2.4" {
		pairs = append(pairs, "submitInDriver=true", "submitInDriver=false")
	}
	for _, mount := range p.Spec.Containers[0].VolumeMounts {
		pairs = append(pairs, "secrets."+strings.TrimSuffix(mount.Name, "-volume")+"="+mount.MountPath,
			"secrets."+strings.TrimSuffix(mount.Name, "-volume")+"="+mount.MountPath, mount.MountPath, root+mount.MountPath)
	}
	service := regexp.MustCompile(`[\w-]+\.[\w-]+\.svc\b`)
	return func(text string) string {
		return service.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "127.0.0.1")
	}
}

// mountVolumes reports whether all that the pod mounts exists yet.
func (k *kubernetes) mountVolumes(p pod, root string, localize func(string) string) bool {
	folders := map[string]string{}
	for _, mount := range p.Spec.Containers[0].VolumeMounts {
		folders[mount.Name] = root + mount.MountPath
		check(os.MkdirAll(root+mount.MountPath, 0o700))
	}
	for _, volume := range p.Spec.Volumes {
		var secret struct{ Data map[string][]byte }
		var configMap struct{ Data map[string]string }
		var answer []byte
		if volume.Secret != nil {
			answer = k.call("GET", p.path("secrets", volume.Secret.SecretName), "")
			check(json.Unmarshal(answer, &secret))
		} else if volume.ConfigMap != nil {
			answer = k.call("GET", p.path("configmaps", volume.ConfigMap.Name), "")
			check(json.Unmarshal(answer, &configMap))
		}
		if bytes.Contains(answer, []byte(`"NotFound"`)) {
			return false
		}
		for name, content := range secret.Data {
			check(os.WriteFile(filepath.Join(folders[volume.Name], name), content, 0o600))
		}
		for name, text := range configMap.Data {
			check(os.WriteFile(filepath.Join(folders[volume.Name], name), []byte(localize(text)), 0o600))
		}
	}
	return true
}
