from django.urls import path

from kinesics_web.demo import views

app_name = "demo"
urlpatterns = [path("demo/", views.make_demo, name="make"), path("api/demo/", views.Demo.as_view())]
