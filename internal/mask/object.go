package mask

import (
	"reflect"
	"slices"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Object returns a masked copy of object that is still valid for its type.
// Managed fields and the last applied configuration are left out.
func Object[T client.Object](object T, o Origins) T {
	masked := mco.Copy(object)
	masked.SetManagedFields(nil)
	delete(masked.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	switch typed := client.Object(masked).(type) {
	case *corev1.Secret:
		for key, data := range typed.Data {
			typed.Data[key] = []byte(secretEntry(key, string(data)))
		}
		for key, data := range typed.StringData {
			typed.StringData[key] = secretEntry(key, data)
		}
	case *corev1.ConfigMap:
		for key, data := range typed.Data {
			if secretPath.MatchString(key) || !isText([]byte(data)) {
				typed.Data[key] = wholeSecret(data)
			}
		}
	}
	_, isConfig := client.Object(masked).(*mcfgv1.MachineConfig)
	rewrite(reflect.ValueOf(masked).Elem(), "", func(v reflect.Value, name string) bool {
		switch typed := v.Addr().Interface().(type) {
		case *runtime.RawExtension:
			if len(typed.Raw) > 0 && isConfig {
				typed.Raw = o.Ignition("", typed.Raw)
			} else if len(typed.Raw) > 0 {
				typed.Raw = o.JSON(typed.Raw)
			}
		case *corev1.EnvVar:
			typed.Value = o.named(typed.Name, typed.Value)
		case *[]byte:
			// Bytes are masked as a file named after the field, so that InternalRegistryPullSecret has a secret's path.
			if len(*typed) > 0 {
				*typed = []byte(o.file("/"+strings.Replace(name, "Secret", "-secret", 1), string(*typed)))
			}
		default:
			if v.Kind() != reflect.String {
				return false
			}
			v.SetString(o.named(name, v.String()))
		}
		return true
	})
	return masked
}

// secretEntry masks one entry of a Secret. Certificates are public.
func secretEntry(key, data string) string {
	if strings.HasSuffix(key, ".crt") && strings.HasPrefix(data, "-----BEGIN CERTIFICATE") {
		return Text(data)
	}
	return wholeSecret(data)
}

// Exempt is a value that Strings may have to leave alone, since it is masked by other means or the user asked to see it.
type Exempt interface{ ExemptFromMasking() bool }

// Strings returns a copy of a report in which Text has masked each string. Writers call it
// before they encode the report, so that no escaping hides a secret and the encoding stays valid.
func Strings[T any](report T) T {
	rewrite(reflect.ValueOf(&report).Elem(), "", func(v reflect.Value, _ string) bool {
		if v.Kind() == reflect.String {
			v.SetString(Text(v.String()))
		}
		exempt, ok := v.Addr().Interface().(Exempt)
		return ok && exempt.ExemptFromMasking()
	})
	return report
}

// rewrite has visit change v, the value of a field or key with this name, and all below v unless
// visit says that it is done. It copies whatever v shares with others, and skips what is never encoded.
func rewrite(v reflect.Value, name string, visit func(v reflect.Value, name string) (done bool)) {
	if v.IsZero() || v.CanSet() && visit(v, name) {
		return
	}
	rewritten := func(shared reflect.Value, name string) reflect.Value {
		own := reflect.New(shared.Type()).Elem()
		own.Set(shared)
		rewrite(own, name, visit)
		return own
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(rewritten(v.Elem(), name).Addr())
	case reflect.Interface:
		v.Set(rewritten(v.Elem(), name))
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Type().Field(i)
			if field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct) {
				rewrite(v.Field(i), field.Name, visit)
			}
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			rewrite(v.Index(i), name, visit)
		}
	case reflect.Map:
		own, keys := reflect.MakeMap(v.Type()), v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			own.SetMapIndex(key, rewritten(v.MapIndex(key), key.String()))
		}
		v.Set(own)
	}
}
