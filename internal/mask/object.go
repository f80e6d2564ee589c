package mask

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Object returns a masked copy of object that is still valid for its type.
// Managed fields and the last applied configuration are left out.
func Object[T client.Object](object T) T {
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
			typed.Data[key] = File(key, data)
		}
	}
	maskValue(reflect.ValueOf(masked), "")
	return masked
}

// secretEntry masks one entry of a Secret. Certificates are public.
func secretEntry(key, data string) string {
	if strings.HasSuffix(key, ".crt") && strings.HasPrefix(data, "-----BEGIN CERTIFICATE") {
		return Text(data)
	}
	return wholeSecret(data)
}

// maskValue masks, in place, every string and byte slice under v, the value of a
// field or key with this name.
func maskValue(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Pointer:
		maskValue(v.Elem(), name)
	case reflect.String:
		v.SetString(named(name, v.String()))
	case reflect.Struct:
		maskStruct(v)
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 && v.Len() > 0 {
			// Bytes are masked as a file named after the field, so that InternalRegistryPullSecret has a secret's path.
			v.SetBytes([]byte(File("/"+strings.Replace(name, "Secret", "-secret", 1), string(v.Bytes()))))
			return
		}
		for i := range v.Len() {
			maskValue(v.Index(i), name)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			element := reflect.New(v.Type().Elem()).Elem()
			element.Set(v.MapIndex(key))
			maskValue(element, key.String())
			v.SetMapIndex(key, element)
		}
	}
}

func maskStruct(v reflect.Value) {
	switch typed := v.Addr().Interface().(type) {
	case *runtime.RawExtension:
		if len(typed.Raw) > 0 {
			typed.Raw = JSON(typed.Raw)
		}
	case *corev1.EnvVar:
		typed.Value = named(typed.Name, typed.Value)
	default:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				maskValue(field, v.Type().Field(i).Name)
			}
		}
	}
}
